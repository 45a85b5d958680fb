"""Chinese closed classes and short word lists, in simplified and traditional characters."""

from collections.abc import Mapping
from dataclasses import dataclass

from featcoref.languages.language import Animacy, Gender, Kind, Number, Profile, word_set


@dataclass(frozen=True, eq=False, kw_only=True)
class WordLists:
    """Every list of words that a feature depends on. A released version never changes."""

    pronouns: Mapping[str, Profile]
    pointers: frozenset[str]
    demonstratives: frozenset[str]
    determiners: Mapping[str, str]  # each with its class
    plural_words: frozenset[str]
    # A compound is head-final, so a noun's ending tells its gender and its class.
    masculine_endings: tuple[str, ...]
    feminine_endings: tuple[str, ...]
    class_endings: Mapping[str, tuple[str, ...]]
    surnames: frozenset[str]
    company_suffixes: tuple[str, ...]


def _pronouns() -> dict[str, Profile]:
    animate, either, one, many = Animacy.ANIMATE, Animacy.UNKNOWN, Number.SINGULAR, Number.PLURAL
    paradigms = {
        "我 俺 咱 本人": (1, Gender.UNKNOWN, one, animate, "subject"),
        "我们 我們 咱们 咱們 俺们": (1, Gender.UNKNOWN, many, animate, "subject"),
        "你 您 妳": (2, Gender.UNKNOWN, one, animate, "subject"),
        "你们 你們 妳們": (2, Gender.UNKNOWN, many, animate, "subject"),
        "他": (3, Gender.MASCULINE, one, animate, "subject"),
        "她": (3, Gender.FEMININE, one, animate, "subject"),
        "它 牠": (3, Gender.NEUTER, one, either, "subject"),
        "他们 他們 她们 她們": (3, Gender.UNKNOWN, many, animate, "subject"),
        "它们 它們 牠們": (3, Gender.UNKNOWN, many, either, "subject"),
        "双方 雙方 彼此 大家": (3, Gender.UNKNOWN, many, either, "subject"),
        "其": (3, Gender.UNKNOWN, Number.UNKNOWN, either, "possessive"),
        "自己 自身 本身": (3, Gender.UNKNOWN, Number.UNKNOWN, either, "reflexive"),
    }
    return {
        form: Profile(Kind.PRONOUN, *facts, forms.split()[0], "pronoun", False)
        for forms, facts in paradigms.items()
        for form in forms.split()
    }


_DEMONSTRATIVES = word_set("这 這 那 该 該 此 本 这些 這些 那些 这个 這個 那个 那個")
_FIRST = WordLists(
    pronouns=_pronouns(),
    pointers=word_set(
        "这 這 那 此 这里 這裡 那里 那裡 这儿 那儿 这些 這些 那些 这个 這個 那个 那個"
    ),
    demonstratives=_DEMONSTRATIVES,
    determiners=dict.fromkeys(_DEMONSTRATIVES, "demonstrative")
    | {
        word: name
        for name, words in {
            "indefinite": "一 一个 一個 一些 某 有些 几 幾",
            "universal": "每 各 所有 全体 全體 任何",
        }.items()
        for word in words.split()
    },
    plural_words=word_set("这些 這些 那些 一些 有些 几 幾 各 所有 许多 許多 很多"),
    masculine_endings=tuple(
        "先生 父亲 父親 爸 爷 爺 哥 弟 叔 伯 舅 丈夫 儿子 兒子 男孩 男人".split()
    ),
    feminine_endings=tuple(
        "女士 小姐 太太 母亲 母親 妈 媽 奶奶 姐 妹 姨 婆 妻子 女儿 女兒 女孩".split()
    ),
    class_endings={
        "person": tuple(
            "人 员 員 者 师 師 长 長 生 民 工 客 友 孩子 经理 經理 教授 司机 邻居".split()
        ),
        "group": tuple(
            "公司 局 部 会 會 院 校 厂 廠 队 隊 社 团 團 馆 館 店 银行 政府 大学 大學".split()
        ),
        "location": tuple(
            "国 國 省 市 县 縣 区 區 镇 鎮 村 岛 島 河 江 湖 山 街 路 城 州 港".split()
        ),
    },
    surnames=frozenset(
        "王李张張刘劉陈陳杨楊黄黃赵趙吴吳周徐孙孫马馬朱胡郭何林高罗羅郑鄭梁谢謝宋唐许韩冯邓曹彭"
    ),
    company_suffixes=("股份有限公司", "有限公司", "公司", "集团", "集團"),
)
WORD_LISTS = {1: _FIRST}
