function without(env: NodeJS.ProcessEnv, names: RegExp): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !names.test(name)));
}

/** The environment without the variables through which the SDK finds a real account, endpoint or proxy. */
export function withoutGoogle(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return {
    ...without(env, /^(GEMINI|GOOGLE|GCLOUD|GCE|CLOUDSDK)_|^(HTTPS?|NO)_PROXY$/i),
    METADATA_SERVER_DETECTION: 'none',
  };
}

/** An editor lets these override its flags, or takes them as a sign to hand its work to another editor. */
export function withoutEditorVariables(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return without(env, /^(PORT|(HASHED_)?PASSWORD|NODE_OPTIONS)$|^(CODE_SERVER|VSCODE|ELECTRON)_/);
}

/** Sends both of Gemini's APIs to one server. */
export function endpointVariables(url: string): NodeJS.ProcessEnv {
  return { GOOGLE_GEMINI_BASE_URL: url, GOOGLE_VERTEX_BASE_URL: url };
}
