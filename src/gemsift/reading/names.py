"""Column names: making them usable, and what a header says about its column."""

import re
import unicodedata
from collections.abc import Iterable


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.casefold().split())


TEXT_WORDS = word_set(
    "text texts body content comment comments review reviews feedback message messages description "
    "abstract answer response request complaint question sentence document tweet post verbatim note notes "
    "texte commentaire avis kommentar inhalt nachricht beschreibung texto comentario comentário mensaje "
    "testo commento tekst текст отзыв комментарий 文本 内容 正文 评论 本文 テキスト コメント 내용 نص ข้อความ"
)
TITLE_WORDS = word_set(
    "title subject headline heading titel betreff überschrift titre objet sujet título titulo asunto assunto "
    "titolo oggetto onderwerp tytuł temat rubrik başlık konu judul заголовок тема название "
    "标题 標題 主题 题目 タイトル 件名 題名 제목 عنوان शीर्षक หัวข้อ"
)
# Columns that can hold several words a cell and yet are never prose.
LABEL_WORDS = word_set(
    "id name author address street city country company email url link path file filename date time "
    "nom adresse anschrift datum nombre dirección fecha nome endereço indirizzo имя адрес дата "
    "姓名 名称 地址 日期 氏名 名前 住所 이름 주소"
)
#: The name of a first column whose header alone is blank, which is how pandas and R write their index.
ROW_LABEL = "row_label"
_COMMON_HEADERS = TEXT_WORDS | TITLE_WORDS | LABEL_WORDS | word_set("label category rating score")


def name_key(name: str) -> str:
    """Equal for names that differ only in letter case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def name_words(name: str) -> list[str]:
    """The words of `reviewText`, `review_text` or `Review text`."""
    return re.split(r"[\s_.:-]+", name_key(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))


def is_common_header(cell: str) -> bool:
    return name_key(cell) in _COMMON_HEADERS


def unique_names(names: Iterable[str | None]) -> list[str]:
    """Trim the names, call a blank one by its position, and number the repeats."""
    wanted = [(name or "").strip() or f"column_{at}" for at, name in enumerate(names, 1)]
    taken = set(wanted)
    last_number: dict[str, int] = {}
    result = []
    for name in wanted:
        free = name
        while name in last_number and free in taken:
            last_number[name] += 1
            free = f"{name}_{last_number[name]}"
        last_number.setdefault(name, 1)
        taken.add(free)
        result.append(free)
    return result
