"""One person's facts, prompts that need them, and prompts that need none. All are model-written and model-labelled."""

from itertools import product


def lines(text):
    return [line.strip() for line in text.strip().splitlines()]


# A fact | a prompt that needs it.
NEEDED = [
    line.split(" | ")
    for line in lines("""
    I am allergic to peanuts. | Suggest a snack for the flight, and mind my allergies
    My desk is on floor 5. | where is my desk
    My daughter Ines was born on 4 April 2019. | How old is my daughter?
    I prefer aisle seats on long flights. | Book me a flight to Lisbon next Tuesday
    I drive a 2017 Subaru Outback. | What tyres fit my car?
    Our dog Biscuit is a beagle. | How much exercise does Biscuit need every day?
    The staging database runs PostgreSQL 16. | Can I use MERGE on the staging db?
    We use pnpm, never npm, in the web repository. | Add lodash to the web repository
    Commit messages are written in the imperative. | Commit these changes
    Ticket QX-4471 tracks the login time-out. | Before I go, could you check if anyone touched QX-4471 today?
    I am vegetarian. | Plan three dinners for this week that fit my diet
    I take 50 mg of sertraline every morning. | Is it safe to take ibuprofen with my medication?
    My wife's name is Noor. | Write a birthday card for my wife
    I live in Rotterdam. | Which city do I live in?
    I work as a nurse on night shifts. | What is my job?
    The rent is due on the 3rd of each month. | When do I have to pay the landlord?
    My gym locker is number 88. | which locker is mine
    I am training for the Berlin marathon. | Make me a running plan for the next eight weeks
    I play the cello in an amateur orchestra. | What instrument do I play?
    Deploys are frozen on Fridays. | Can we ship this release on Friday?
    The billing service is written in Go. | Add a retry to the billing client
    I drink oolong tea without sugar. | What do I like to drink?
    My dentist is Dr Okafor on Elm Street. | I have a toothache, who should I call?
    My passport expires in March 2028. | Do I need to renew my passport before the trip?
    The boiler was serviced on 9 March. | When was the heating last checked?
    I am learning Portuguese. | Give me ten Portuguese verbs to practise
    My laptop is a ThinkPad running Fedora. | How do I install Docker on my laptop?
    Tests are run with pytest -x. | run the tests
    My manager is Priya Raman. | Draft a note to Priya asking for a day off
    I keep two beehives in the garden. | When should I harvest the honey?
    My favourite author is Ursula Le Guin. | Recommend a novel that I would like
    The team stand-up is at 9:30. | what time is standup
    My shoe size is 43. | Order me a pair of hiking boots in my size
    I have a mortgage with Rabobank at 3.1 percent. | Should I refinance my home loan?
    My brother Tomas lives in Oslo. | I want to visit my brother in May
    Logs are shipped to Grafana Loki. | Where can I find the production logs?
    I am colour-blind, so avoid red and green in charts. | Pick a palette for this bar chart
    I use Neovim as my editor. | Set up format on save in my editor
    The office printer is called PRN-7. | The printer is jammed again
    I cycle to work when it is dry. | How do I usually commute?
    我每周三下午去游泳馆训练 | 我什么时候去游泳？
    我对海鲜过敏 | 今晚想吃海鲜，有什么要注意的吗？
    我的猫叫团子 | 我的猫叫什么名字？
    我妈妈住在成都 | 帮我订一张去成都看妈妈的机票
    우리는 집에서 저녁을 먹는다 | 집
    나는 매일 아침 커피를 마신다 | 커피 추천해 줘
    내 여동생은 부산에 산다 | 여동생이 어디에 살지?
    私は毎週土曜日にテニスをします | テニスはいつですか
    Моя машина стоит в гараже у вокзала | Где моя машина?
    Meine Tochter spielt Handball im Verein | Welchen Sport macht meine Tochter?
    """)
]

_COLLEAGUES = ["Amara", "Bjorn", "Chen", "Dalia", "Emeka", "Farah", "Goran", "Hana"]
_DOINGS = lines("""
    reviews changes to the {} service.
    is on call for {} in the first week of the month.
    wrote the design document for {}.
    wants a weekly report about {}.
    thinks that {} needs more monitoring.
    moved the {} meeting to Thursday.
    keeps the budget for {}.
    joined the {} team last spring.
    prefers short emails about {}.
    gave a talk on {} at the offsite.
    is hiring an engineer for {}.
    found a memory leak in {}.
    owns the {} roadmap.
    asked for a demo of {}.
    is moving {} to a new cluster.
""")
_AREAS = ["checkout", "inventory", "onboarding", "shipping", "analytics", "catalogue", "payroll"]
_ABROAD = """
    我喜欢喝绿茶 | 我的生日是六月八日 | 我在一家银行工作
    我儿子今年上小学三年级 | 我不吃香菜 | 周末我常常去爬山
    我的车是白色的 | 公司的会议室在三楼 | 我正在学习法语
    我每天晚上十一点睡觉 | 我爸爸是中学老师 | 我最喜欢的电影是红高粱
    项目下个月上线 | 我的电脑是去年买的 | 我有一个弟弟，他在上海读大学
    저는 판교에서 개발자로 일합니다 | 매운 음식을 못 먹는다 | 내 생일은 11월 2일이다
    주말에는 자전거를 탄다 | 우리 팀 회의는 월요일 아침이다 | 고양이 두 마리를 키우고 있다
    나는 지하철로 출근한다 | 아버지는 대구에서 식당을 하신다 | 요즘 스페인어를 배우고 있어요
    내 노트북은 작년에 샀다 | 좋아하는 가수는 아이유입니다 | 치과 예약은 다음 달 5일이다
    会社は渋谷にあります | 私は納豆が苦手です | Я не ем мясо
"""
FACTS = [fact for fact, _ in NEEDED] + [fact for line in lines(_ABROAD) for fact in line.split(" | ")]
FACTS += [
    f"{name} {doing.format(_AREAS[number % len(_AREAS)])}"
    for number, (name, doing) in enumerate(product(_COLLEAGUES, _DOINGS))
]

OFF_TOPIC = [
    prompt
    for line in lines("""
    hi | thanks! | ok, go on | yes please | good morning | never mind | try again | that looks right | why? | lol
    What is the capital of Mongolia? | Explain photosynthesis | Who painted Guernica? | What is 17 times 23?
    Tell me a joke | Write a haiku about autumn | How far away is the moon? | Why is the sky blue?
    Summarise the causes of the First World War | What does ubiquitous mean? | How do volcanoes form?
    Prove that the square root of two is irrational | What is a black hole? | Who invented the telephone?
    How many bones does a human have? | Explain the offside rule | What is the tallest mountain in Africa?
    How does a transistor work? | What is the plot of Hamlet? | Convert 70 Fahrenheit to Celsius
    Reverse a linked list | What is the complexity of quicksort? | Write a regex for hexadecimal numbers
    What is a monad? | How do I centre a div? | Explain public-key cryptography | What is Bayes' theorem?
    How do whales breathe? | When did the Roman Empire fall? | What causes the tides? | Name the planets in order
    Give me a synonym for happy | Is Pluto a planet? | How is glass made? | What is inflation?
    How does a knight move in chess? | Who was Genghis Khan? | What is the speed of light? | Define entropy
    Make this sentence more formal: we messed up | Can you make it shorter? | What else can you do?
    I don't understand the second step | Please answer in a table | Sorry, I meant the other one
    How do magnets work? | Why did the dinosaurs die out? | What is the difference between a frog and a toad?
    Tell me a story about a dragon | Flip a coin | What rhymes with orange? | How deep is the Pacific?
    Explain the trolley problem | What is the chemical symbol for gold? | How are rainbows made?
    What is a prime number? | Who won the 1998 World Cup? | How do vaccines work? | Describe Gothic architecture
    What is the longest river in the world? | How do you fold a paper crane? | What is dark matter?
    Integrate x squared from zero to one | What was the Silk Road? | How big is Antarctica? | What is jazz?
    今天天气怎么样？ | 请解释一下量子力学 | 你好 | 给我讲个笑话 | 法国的首都是哪里？ | 谢谢你的帮助
    帮我写一首关于秋天的诗 | 长城有多长？ | 我想知道地球为什么是圆的 | 这个问题我不太明白 | 什么时候发明了电话？
    안녕하세요 | 오늘 날씨 어때? | 농담 하나 해 줘 | 프랑스의 수도는 어디입니까? | 양자역학을 설명해 주세요
    고마워요 | 나는 우주에 대해 알고 싶다 | 지구에서 달까지 얼마나 멀어? | 富士山の高さは何メートルですか
    ありがとうございます | Почему небо голубое? | Wie hoch ist der Eiffelturm? | ¿Quién escribió el Quijote?
    """)
    for prompt in line.split(" | ")
]
