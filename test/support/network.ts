import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect, type AddressInfo, type Socket } from 'node:net';
import { join } from 'node:path';

/** A certificate for 127.0.0.1 that nobody trusts, unless `NODE_EXTRA_CA_CERTS` names its `path`. */
export function makeCertificate(folder: string) {
  const [key, path] = [join(folder, 'key.pem'), join(folder, 'certificate.pem')];
  const options = 'req -x509 -nodes -days 2 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -subj /CN=test';
  const names = ['-addext', 'subjectAltName=IP:127.0.0.1'];
  execFileSync('openssl', [...options.split(' '), ...names, '-keyout', key, '-out', path], { stdio: 'pipe' });
  return { path, tls: { key: readFileSync(key, 'utf8'), cert: readFileSync(path, 'utf8') } };
}

/** A proxy that asks for `user:password`, and tunnels to one loopback server only. */
export async function startProxy(target: string) {
  const { host, port } = new URL(target);
  const tunnels: string[] = [];
  const sockets: Socket[] = [];
  const server = createServer().on('connect', (request, client: Socket) => {
    tunnels.push(request.url!);
    sockets.push(client.on('error', () => undefined));
    if (request.headers['proxy-authorization'] !== `Basic ${btoa('user:password')}` || request.url !== host)
      return void client.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n');
    const upstream = connect(Number(port), '127.0.0.1', () => {
      client.write('HTTP/1.1 200 Connection Established\r\n\r\n');
      client.pipe(upstream).pipe(client);
    });
    sockets.push(upstream.on('error', () => client.destroy()));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://user:password@127.0.0.1:${(server.address() as AddressInfo).port}`,
    tunnels,
    close() {
      for (const socket of sockets) socket.destroy();
      server.close();
    },
  };
}
