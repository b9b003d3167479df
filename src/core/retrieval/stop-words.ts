function setOf(words: string): ReadonlySet<string> {
  return new Set(words.split(/\s+/));
}

/** Words that never say what a question is about, though they may be rare in what is searched. */
export const STOP_WORDS =
  setOf(`a about above actually after again against all almost also although always am an
  and another any anyone anything are aren around as at be because been before being below between both but by
  can cannot could couldn d did didn do does doesn doing don done down during each either else even ever every
  everything explain few for from further had hadn has hasn have haven having he her here hers herself hey hi him
  himself his hmm how however i if in instead into is isn it its itself just ll m many me might more most much
  must my myself neither no nor not nothing now of off often ok okay on once one only onto or other others our
  ours out over own per please pls quite rather re really remind s same shall she should shouldn since so some
  someone something sorry still such t tell than thank thanks that the their theirs them themselves then there
  these they this those though through thus thx to too under until up upon us ve very via was wasn we were weren
  what whatever when where whether which while who whom whose why will with within without won would wouldn wow
  yeah yep yes yet you your yours yourself bitte danke gracias grazie merci obrigada obrigado пожалуйста спасибо`);

/** The same for languages whose words cannot be told apart by spaces. */
export const STOP_PHRASES =
  /감사합니다|감사해요|고맙습니다|고마워요?|알겠(?:습니다|어요)|좋아요|[谢謝]{2}你?|好的|什[么麼]|ありがとう(?:ございま(?:す|した))?|ください|ですか/g;

/** Words that may belong to a subject, but by themselves only keep a conversation going. */
export const SMALL_TALK =
  setOf(`ahead alright appreciate awesome bit briefly bye cheers clarify continue cool detail
  details elaborate exactly example excellent fine get give go good got great hello help helped helpful helps job keep
  know let look looks lot make makes maybe mean nice perfect proceed right say see seems sense shorter simpler
  sounds summarise summarize sure think try understood want well work worked works 네 계속 继续 はい 続けて`);

/** Words by which people ask about an attachment as a whole, which no search for them would answer. */
export const GENERALITIES =
  setOf(`app application architecture attached code codebase describe file files folder
  high level main organised organized overall overview program project purpose repo repository review structure
  structured summary walk workspace`);
