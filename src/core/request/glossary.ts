/**
 * Proxies and resellers word errors in their users' languages. Only the few notions that tell one failure from
 * another are put into English, where they stand. The patterns that read the result do not need its grammar.
 */

/** Spanish, Portuguese, French, Italian, German and Russian, then Chinese, Japanese and Korean. */
const GLOSSARY: [english: string, spaced: string, unspaced: string][] = [
  [
    'timeout',
    "tiempo de espera|tempo limite|d[ée]lai d'attente|zeitüberschreitung|время ожидания",
    '超时|超時|タイムアウト|시간 초과',
  ],
  [
    'token expired',
    'token (?:ha )?(?:caducado|expirado|scaduto|abgelaufen)',
    '(?:令牌|token)已?[过過]期|トークンの有効期限|토큰이? 만료',
  ],
  [
    'insufficient credit',
    'saldo insuficiente|solde insuffisant|credito insufficiente|guthaben|недостаточно средств',
    '[余餘][额額]|[额額]度(?:不足|已用尽)|残高|잔액',
  ],
  ['per minute', 'por minuto|par minute|al minuto|pro minute|в минуту', '每分[钟鐘]|毎分|分あたり|분당'],
  [
    'per day',
    'por d[ií]a|di[aá]ri[ao]|par jour|quotidien~|al giorno|giornalier~|pro tag|täglich~|tages~|в день|в сутки|дневн~|суточн~',
    '每[日天]|今日|毎日|日あたり|일일|하루',
  ],
  ['quota', 'cuota|cota|kontingent~|квот~', '配[额額]|速率|[频頻]率|割り当て|クォータ|レート制限|할당량'],
  [
    'output tokens',
    '(?:tokens|jetons) de (?:salida|sa[ií]da|sortie)|token (?:in|di) uscita|ausgabe-?tokens?|выходн~ токен~',
    '[输輸]出的? ?(?:token|令牌|[长長]度)|出力トークン|출력 토큰',
  ],
  ['tokens', 'jetons?|токен~', '令牌|トークン|토큰'],
  ['context length', 'kontextlänge|kontextfenster~', ''],
  ['context', 'contexto|contexte|contesto|kontext|контекст~', '上下文|コンテキスト|컨텍스트'],
  [
    'input',
    'entrada|entrée|ingresso|eingabe|вход~|ввод~|промпт~',
    '[输輸]入|提示[词詞]|入力|プロンプト|입력|프롬프트',
  ],
  ['input tokens', 'eingabe-?tokens?', ''],
  ['conversation', 'conversaci[oó]n|conversa|conversazione|unterhaltung|диалог~', '[对對][话話]|会話|대화'],
  ['file', 'archivo|arquivo|fichier|datei~|файл~', '文件|[图圖]片|ファイル|画像|파일|이미지'],
  ['length', 'longitud|comprimento|longueur|lunghezza|länge|длин[аыуе]', '[长長]度|長さ|길이'],
  [
    'too long',
    'demasiado (?:larg|extens)[ao]|muito long[ao]|long[ao] demais|trop longu?e?|troppo lung[ao]|zu lang|слишком длинн~',
    '[过過太超][长長]|長すぎ|너무 [길깁]',
  ],
  ['limit', 'l[ií]mite|grenze|лимит~|предел~', '上限|限制|制限|한도|제한'],
  [
    'exceeds',
    'super(?:a|an|ó|ad[ao]|at[ao])|exced~|ultrapass~|d[ée]pass~|eccede|überschr~|übersteig~|превы[шс]~',
    '超[过過出限]|超え|초과',
  ],
];

/** A `~` stands for any ending. `\b` knows only ASCII letters, so it cannot mark the ends of these words. */
const TRANSLATIONS = GLOSSARY.map(([english, spaced, unspaced]) => {
  const words = String.raw`(?<!\p{L})(?:${spaced.replaceAll('~', String.raw`\p{L}{0,12}`)})(?!\p{L})`;
  return { english: ` ${english} `, pattern: new RegExp(unspaced ? `${words}|${unspaced}` : words, 'giu') };
});

export function glossed(text: string): string {
  const plain = text.normalize('NFKC').replaceAll('。', '. ');
  return TRANSLATIONS.reduce((rest, { english, pattern }) => rest.replace(pattern, english), plain).replace(
    / {2,}/g,
    ' ',
  );
}
