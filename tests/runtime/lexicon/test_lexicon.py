"""The bundled lexicon, and a lexicon's file."""

import pickle
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import runtime
from formats import container
from formats.tensor import Tensor
from runtime import models
from runtime.lexicon.model import words_of
from runtime.loading import from_bytes
from runtime.text.analysers import NEWEST

CASES = Path(__file__).parents[2] / "cases"
FROZEN, FROZEN_REVERSALS = (
    CASES / "frozen" / "lexicon" / name for name in ("lexicon.riido", "reversals.riido")
)


@pytest.fixture(scope="module")
def lexicon():
    return runtime.load("lexicon")


def best(lexicon, text, prior=0):
    return b" ".join(
        english[0][0] if english else b"?" for _, english in lexicon.translate(text, prior)
    ).decode()


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("비밀번호를 변경", "password change"),
        ("nginx의 쿠키를", "nginx cookies"),
        ("パスワードの変更", "password change"),
        ("更改密码", "change password"),
        ("變更密碼", "change password"),
        ("das Passwort ändern", "password change"),
        ("Passwort andern", "password change"),
        ("Druckerfarbe", "printer color"),
        ("cambiar la contrasena", "change password"),
        ("mot de passe", "password"),
        ("изменить пароли", "change password"),
    ],
)
def test_words_are_found_whatever_their_particles_endings_and_accents(lexicon, text, english):
    terms, stems = lexicon.translate(text), NEWEST.stemmer.stemWords
    assert len(terms) <= len(english.split())
    likely = [word for _, found in terms for word, weight in found if weight > 0.3]
    assert set(stems(english.encode().split())) <= set(stems(likely))


@pytest.mark.parametrize(
    "text",
    [
        "",
        "🚀 → x",
        "open setings",
        "recieve mesage",
        "restaurant reservation",
        "die on exit",
        "parse der file",
        "conf",
        "my résumé",
    ],
)
def test_english_and_its_typos_are_left_alone(lexicon, text):
    assert lexicon.translate(text) == []


@pytest.mark.parametrize(
    ("verb", "reversals", "reverse"),
    [
        ("ブロック", ["{}解除", "{}を解除する", "{}をやめる", "{}を取り消す"], "unblock"),
        ("フォロー", ["{}解除", "{}を解除"], "unfollow"),
        ("차단", ["{}해제", "{}을 해제하기", "{} 취소"], "unblock"),
        ("Blockierung", ["{} aufheben", "{} des Benutzers aufheben", "{} rückgängig machen"], "unblock"),
        ("folgen", ["nicht mehr {}", "ent{}"], "unfollow"),
        ("屏蔽", ["取消{}", "解除{}"], "unblock"),
    ],
)
def test_a_reverser_joins_its_verb(lexicon, verb, reversals, reverse):
    assert reverse not in best(lexicon, verb, 5)
    for reversal in reversals:
        assert best(lexicon, reversal.format(verb), 5).split()[0] == reverse


def test_a_word_with_a_meaning_of_its_own_makes_up_no_reverse(lexicon):
    assert best(lexicon, "다운로드 취소") == "download cancel"


@pytest.mark.parametrize("text", ["ne pas bloquer", "ne jamais bloquer", "no bloquear", "nicht blockieren"])
def test_a_plain_negation_is_not_doubled(lexicon, text):
    assert "block" in best(lexicon, text, 5) and "unblock" not in best(lexicon, text, 5)


def test_a_negated_command_leads_with_its_reverse():
    """Commands alternate with their reverses, each beside model-written searches in three languages."""
    rows = [line.split("\t") for line in (CASES / "negations.tsv").read_text("utf-8").splitlines()[1:]]
    menu = runtime.LabelIndex([label for label, *_ in rows])
    for side, least in (0, 0.95), (1, 0.8):
        right = [
            [hit.label for hit in menu.search(query, 1)] == [label]
            for label, *searches in rows[side::2]
            for query in ",".join(searches).split(",")
        ]
        assert sum(right) >= least * len(right)


def test_a_prior_lets_a_doubtful_word_be_foreign(lexicon):
    assert (best(lexicon, "Maus"), best(lexicon, "Maus", 3), best(lexicon, "open settings", 3)) == (
        "",
        "mouse",
        "",
    )


def test_an_unknown_word_is_one_term_without_english(lexicon):
    assert lexicon.translate("뷁쀍꿻 파일")[0] == ("뷁쀍꿻".encode(), ())


def test_a_gloss_holds_the_english_of_foreign_words_alone(lexicon):
    assert lexicon.gloss("def retry(): # 비밀번호") == "password"
    assert lexicon.gloss("# Passwort\n" + "return the first item of the list\n" * 9 + "# Menü").startswith(
        "password"
    )
    assert lexicon.gloss("def retry(): # by José, see the café → menu") == ""


@given(
    st.text(
        st.sampled_from("파일을설정의ファイル削除файлыñø fenster é\0\ud800") | st.characters(), max_size=30
    )
)
def test_terms_are_in_order_and_weigh_at_most_one(lexicon, text):
    rest = words_of(text)
    for source, english in lexicon.translate(text, 9):
        rest = rest[rest.index(source) + len(source) :]
        assert len(english) <= 4
        assert all(0 < weight <= 1 for _, weight in english)


def test_english_loads_no_table():
    program = (
        "import runtime, sys; lexicon = runtime.load('lexicon'); lexicon.translate('retry the reqest'); "
        "print('runtime.lexicon.language' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "False"


@pytest.mark.parametrize(("text", "name"), [("das Fenster schließen", "de"), ("删除这个文件", "zh")])
def test_a_sentence_loads_its_own_table_alone(monkeypatch, text, name):
    fresh, loaded = runtime.load("lexicon"), []
    table = fresh.table
    monkeypatch.setattr(fresh, "table", lambda name: loaded.append(name) or table(name))
    assert fresh.translate(text)
    assert loaded == [name]


def test_all_languages_fit_three_megabytes(lexicon):
    assert set(lexicon.describe()["units"]) == {"de", "es", "fr", "ja", "ko", "ru", "zh"}
    folder = Path(models.__file__).parent
    assert sum(path.stat().st_size for path in [*folder.glob("lexicon*"), folder / "han.txt"]) < 3_000_000


def test_a_used_lexicon_pickles(lexicon):
    before = lexicon.translate("파일")
    assert pickle.loads(pickle.dumps(lexicon)).translate("파일") == before


def test_the_frozen_lexicon_gives_its_answers():
    frozen = runtime.load(FROZEN, sha256="21e78a5e394075911390f21d15107cd937972d90e6eefc2fc4ade4db4f2c7415")
    assert [
        best(frozen, text) for text in ("품의서를 열기", "fechar janelas", "deploy to k8s", "open it")
    ] == ["approval ? open", "close window", "deploy to kubernetes", ""]


def test_the_frozen_reversals_give_their_answers():
    frozen = runtime.load(FROZEN_REVERSALS, unverified=True)
    assert [best(frozen, text, 5) for text in ("fixar pasta", "anular fixar pasta")] == [
        "pin folder",
        "unpin folder",
    ]


@pytest.mark.parametrize(
    ("lines", "message"), [(b"unpin\n", "one for each verb"), (b"un pin\n", "not lines")]
)
def test_damaged_reversals_are_refused_at_load(lines, message):
    body = runtime.load(FROZEN_REVERSALS, unverified=True).to_map()
    body["languages"]["pt"]["reversals"]["reverses"] = lines
    with pytest.raises(runtime.FormatError, match=message):
        from_bytes(container.pack("lexicon", 1, body))


def changed(**fields):
    body = runtime.load(FROZEN, unverified=True).to_map()
    table = body["languages"]["pt"]
    table |= {name: change(table[name]) for name, change in fields.items()}
    return container.pack("lexicon", 1, body)


def filled(value):
    return lambda tensor: Tensor.from_array(tensor["dtype"], [value] * tensor["shape"][0]).to_map()


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"units": lambda units: units + b"x\n"}, "costs is of shape"),
        ({"units": lambda units: units[:-1]}, "not lines"),
        ({"english": lambda words: b"\xff" + words}, "not lines"),
        ({"counts": filled(4)}, "targets is of shape"),
        ({"targets": filled(60_000)}, "targets is out of range"),
        ({"weights": filled(16)}, "weights is out of range"),
        ({"script": lambda _: b"a"}, "script is other bytes"),
    ],
)
def test_a_damaged_table_is_refused_at_load(fields, message):
    with pytest.raises(runtime.FormatError, match=message):
        from_bytes(changed(**fields))


def test_a_table_in_another_file_must_be_bundled_and_have_its_digest(lexicon):
    body = lexicon.to_map()
    body["languages"]["ko"]["sha256"] = "0" * 64
    with pytest.raises(runtime.TrustError, match="altered"):
        from_bytes(container.pack("lexicon", 1, body)).translate("파일")
    body["languages"]["../ko"] = body["languages"]["ko"]
    with pytest.raises(runtime.FormatError, match="misnamed"):
        from_bytes(container.pack("lexicon", 1, body))
