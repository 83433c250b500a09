"""Words too common to tell one text from another."""

# Negations stay searchable, and so do words that are also names (May, Will).
_ENGLISH = """
    a about above after again all also am an and any are aren't as at be because been before being below between both
    but by can can't could couldn't did didn't do does doesn't doing don't down during each few for from further had
    hadn't has hasn't have haven't having he her here hers herself him himself his how i if in into is isn't it its
    itself just me might more most much must my myself of off on once only or other our ours ourselves out over own
    same shall she should shouldn't so some such than that the their theirs them themselves then there these they this
    those through to too under until up us very was wasn't we were weren't what when where which while who whom whose
    why with won't would wouldn't you your yours yourself yourselves
"""
STOP_WORDS = frozenset(["", *_ENGLISH.split()])

# Other languages' small words. They stay searchable, since many mean something elsewhere (die, son, 目的),
# but sharing one does not make a row relevant.
_OTHER = """
    der die das den dem ein eine und ist ich du sie wie wo wer mit von zu im fur nicht mein meine
    el la los las un una es en de del que y por para con mi como le les des est et je une dans pour mon ma
    il di che um uma o em da het een van ik mijn и в на с я не что как это у по где мо мне ты
    什么 怎么 时候 可以 这个 那个 一个 一下 哪里 哪个 多少 知道 没有 现在 今天 如何 问题 因为 所以 但是 如果 应该
    나는 내가 저는 제가 우리 리는 에서 에게 으로 하는 한다 있다 있는 니다 습니 합니 입니 세요 어요 해요
    대해 오늘 어디 무엇 하나
"""
WEAK_WORDS = frozenset(_OTHER.split())
WEAK_CHARACTERS = frozenset(
    "的了吗呢吧啊我你他她它们是在有和也都就不很这那个一么请帮给想要会为什怎哪私何나내저제해줘을를"
)
