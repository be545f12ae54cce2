import pytest
import Stemmer

import gemsift
from gemsift.language.detection import detect_languages
from gemsift.language.lexicons import language_codes, lexicon
from gemsift.language.terms import Analyzer
from gemsift.language.tokens import tokenize

SENTENCES = {
    "en": "The parcel was late and I had to wait for it at the door.",
    "de": "Das Paket kam zu spät und ich musste an der Tür darauf warten.",
    "fr": "Le colis est arrivé en retard et je suis resté devant la porte pour rien.",
    "es": "El paquete llegó tarde y tuve que esperar en la puerta con los niños.",
    "nl": "Het pakket was te laat en ik moest er bij de deur op wachten.",
    "tr": "Paket çok geç geldi ve ben bu yüzden bir saat kadar kapıda bekledim.",
    "ru": "Посылка опоздала, и я был у двери, потому что это важно.",
    "hi": "पार्सल देर से आया और मुझे दरवाज़े पर इंतज़ार करना पड़ा।",
    "zh": "包裹来得很晚，我在门口等了一个小时。",
    "ja": "荷物が遅れたので、私は玄関で待ちました。",
    "th": "พัสดุมาช้าและฉันต้องรอที่ประตู",
}


def stems(text, code):
    terms = Analyzer((code,)).terms(tokenize([text]))
    return [terms.stems[term] for term in terms.form_terms[terms.form_ids] if term >= 0]


@pytest.mark.parametrize("code", SENTENCES)
def test_detection(code):
    assert detect_languages(tokenize([SENTENCES[code]])) == (code,)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("shop com bank software reference manual loans rates quotes", "en"),
        ("股市 基金", "zh"),
        ("ქართული ენა", "und"),
        ("", "en"),
    ],
)
def test_keywords_go_by_their_script(text, code):
    assert detect_languages(tokenize([text])) == (code,)


def test_each_document_of_a_mix_is_read_in_its_own_language():
    texts = ["The war will die down and the hat is off."] * 6 + [
        "Die Katze war nicht mit dem Hund in der Küche."
    ] * 3
    vectorizer = gemsift.Vectorizer()
    rows, names = vectorizer.fit_transform(texts), vectorizer.get_feature_names_out()
    assert vectorizer.languages_ == ("en", "de")
    assert set(names[rows[0].indices]) == {"war", "die", "down", "hat", "off"}
    assert set(names[rows[-1].indices]) == {"katze", "nicht", "hund", "küche"}


@pytest.mark.parametrize(
    ("code", "spellings"),
    [
        ("en", "Wi-Fi wifi WIFI ＷｉＦｉ Wi‑Fi"),
        ("en", "don't don’t DON'T dont"),
        ("en", "office oﬃce of\xadfice office's offices"),
        ("fr", "café cafe\u0301 CAFÉ"),
        ("fr", "eau l'eau d’eau"),
        ("de", "Straße STRASSE Straßen"),
        ("tr", "ışık IŞIK Işık"),
        ("tr", "istanbul İSTANBUL İstanbul'da"),
        ("el", "κόσμος ΚΌΣΜΟΣ"),
    ],
)
def test_spellings_of_one_word_are_one_term(code, spellings):
    found = stems(spellings, code)
    assert len(found) == len(spellings.split())
    assert len(set(found)) == 1


def test_turkish_keeps_its_two_letters_i_apart():
    assert len(set(stems("KIR KİR", "tr"))) == 2


def test_stems_are_snowballs():
    words = ["running", "connections", "generously", "ponies"]
    assert stems(" ".join(words), "en") == Stemmer.Stemmer("english").stemWords(words)


@pytest.mark.parametrize("code", language_codes())
def test_lists_are_consistent(code):
    lists = lexicon(code)
    assert lists.stemmer in ("", *Stemmer.algorithms())
    assert lists.links | lists.determiners | lists.auxiliaries <= lists.function_words
    assert lists.negations.isdisjoint(lists.function_words)


def test_an_unknown_language_lists_the_choices():
    assert gemsift.stop_words("pt-BR") == gemsift.stop_words("pt")
    with pytest.raises(gemsift.InputError, match="Choose from en, ar"):
        gemsift.stop_words("klingon")


def test_one_word_that_another_language_shares_does_not_decide():
    assert detect_languages(tokenize(["blue car", "red car", "fast car", "green bicycle"])) == ("en",)
