import { startGeminiServer, type ServerOptions } from './index';

const options = JSON.parse(process.argv[2] ?? '{}') as ServerOptions;

void startGeminiServer({ chunkDelayMs: 30, ...options }).then(({ url, key }) => {
  console.log(JSON.stringify({ url, key }));
});
