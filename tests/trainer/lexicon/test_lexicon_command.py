"""`riido-train lexicon`, from the files that apps have."""

import json
from itertools import product
from pathlib import Path

import pytest

import runtime
from runtime.tables import AS_SAVED
from trainer.cli import main
from trainer.lexicon.corpus import sentence_pairs
from trainer.lexicon.reading import read_translations

VERBS = {"open": "abrir", "close": "fechar", "delete": "apagar", "show": "mostrar", "rename": "renomear"}
NOUNS = {"window": "janela", "invoice": "fatura", "folder": "pasta", "order": "encomenda", "team": "equipe"}
PORTUGUESE = {f"{verb} the {noun}": f"{VERBS[verb]} a {NOUNS[noun]}" for verb, noun in product(VERBS, NOUNS)}
THAI_VERBS = {"open": "เปิด", "delete": "ลบ", "show": "แสดง", "search": "ค้นหา"}
THAI_NOUNS = {"window": "หน้าต่าง", "file": "ไฟล์", "picture": "รูปภาพ", "message": "ข้อความ", "user": "ผู้ใช้"}


def catalog(messages, language="pt_BR"):
    header = f'msgid ""\nmsgstr "Language: {language}\\n"\n\n'
    return header + "".join(f'msgid "{english}"\nmsgstr "{text}"\n\n' for english, text in messages.items())


@pytest.fixture
def train(tree, monkeypatch):
    assert main(["keygen"]) == 0

    def run(files, *flags):
        monkeypatch.chdir(tree(files))
        assert main(["lexicon", *files, "-o", "team.riido", "--jobs", "1", *flags]) == 0
        return runtime.load("team.riido")

    return run


def likely(lexicon, text):
    return {
        word.decode() for _, english in lexicon.translate(text) for word, weight in english if weight > 0.35
    }


def test_a_catalog_and_glossaries_add_to_the_bundled_languages(train):
    lexicon = train(
        {
            "app.po": catalog(PORTUGUESE),
            "terms.csv": "term,meaning\nk8s,kubernetes\npo,purchase order\n품의서,approval request\n",
        }
    )
    assert lexicon.trust.startswith("signed by")
    assert likely(lexicon, "apagar faturas") == {"delete", "invoice"}
    assert {"kubernetes", "k8s"} <= likely(lexicon, "why does the deploy to k8s fail")
    assert {"approval", "request", "kubernetes", "password"} <= likely(lexicon, "k8s 품의서의 비밀번호")
    assert likely(lexicon, "Passwort ändern") >= {"password"}
    assert lexicon.translate("open a windwo") == lexicon.translate("a do") == []


def test_an_unspaced_language_is_learned_from_locale_files(train):
    english = {verb: {noun: f"{verb} {noun}" for noun in THAI_NOUNS} for verb in THAI_VERBS}
    thai = {verb: {noun: THAI_VERBS[verb] + THAI_NOUNS[noun] for noun in THAI_NOUNS} for verb in THAI_VERBS}
    lexicon = train({"th/app.json": json.dumps(thai), "en/app.json": json.dumps(english)}, "--from", "none")
    assert likely(lexicon, "รูปภาพ") == {"picture"}
    assert list(lexicon.describe()["units"]) == ["th"]


def test_a_new_language_learns_its_reversing_word_and_uses_it_on_other_verbs(train):
    verbs = {"lock": "trancar", "block": "bloquear", "pack": "embalar", "link": "ligar", "pin": "fixar"}
    messages = {}
    for (verb, ours), (noun, thing) in product(verbs.items(), NOUNS.items()):
        messages |= {f"to {verb} {noun}": f"{ours} {thing}", f"{noun} {verb}ed": f"{thing} {ours} feito"}
        if verb != "pin":
            messages[f"un{verb} {noun}"] = f"anular {ours} {thing}"
    messages["pinned"] = "fixado"
    lexicon = train({"app.po": catalog(messages)}, "--from", "none")
    assert "unpin" in likely(lexicon, "anular fixar pasta") - likely(lexicon, "fixar pasta")


def test_one_term_is_enough_and_stays_out_of_other_english(train):
    lexicon = train({"terms.csv": "term,meaning\npull request,review\n"}, "--from", "none")
    assert likely(lexicon, "my pull request") == {"my", "review"}
    assert lexicon.translate("pull the request") == []


def test_the_same_files_give_the_same_bytes_and_a_test_set_is_scored(train):
    files, flags = {"app.po": catalog(PORTUGUESE)}, ("--from", "none")
    assert train(files, *flags).digest == train(files, *flags).digest
    train(files, *flags, "--final")
    assert Path("team.receipt.json").exists()


def test_only_finished_translations_are_read(tree):
    more = (
        '#, fuzzy\nmsgid "a"\nmsgstr "guess"\n\nmsgid "b"\nmsgstr ""\n\n#~ msgid "c"\n#~ msgstr "old"\n\n'
        'msgid "%d file"\nmsgid_plural "%d files"\nmsgstr[0] "%d arquivo"\nmsgstr[1] "%d arquivos"\n'
    )
    content = ("\ufeff" + catalog({"Save": "Salvar"}) + more).replace("\n", "\r\n")
    [found] = read_translations([tree({"app.po": content}) / "app.po"], AS_SAVED)
    assert found == ("pt", [("Salvar", "Save"), ("%d arquivo", "%d file"), ("%d arquivos", "%d files")])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("app.po", catalog({"저장": "Save"}, "en")),
        ("app.tsv", "source\ttarget\n저장\tSave\n"),
        ("app.csv", "English;한국어\nSave;저장\n"),
    ],
)
def test_english_may_stand_on_either_side(tree, name, content):
    assert read_translations([tree({name: content}) / name], AS_SAVED) == [(None, [("저장", "Save")])]


def read(tree, files):
    root = tree(files)
    return read_translations([root / name for name in files], AS_SAVED)


@pytest.mark.parametrize(
    ("english", "text", "pairs"),
    [
        (
            "{n, plural, =0{No files} one{# file} other{# files}} left",
            "{n, plural, =0{Aucun fichier} =1{Un fichier} other{{n} fichiers}} d'{who}",
            [
                ("Aucun fichier d'{}", "No files left"),
                ("Un fichier d'{}", "{} file left"),
                ("{} fichiers d'{}", "{} files left"),
            ],
        ),
        (
            "{g, select, female{Her {n, plural, one{cat} other{cats}}} other{Their pets}}",
            "Tiere",
            [("Tiere", "Her cats"), ("Tiere", "Her cat"), ("Tiere", "Their pets")],
        ),
        ("Files", "{n, plural, offset:- other{Datei}}", [("{n, plural, offset:- other{Datei}}", "Files")]),
        ("Pr_eferences", "_Einstellungen", [("_Einstellungen", "Preferences")]),
        ("Set max_size", "max_size set_zen", [("max_size setzen", "Set max_size")]),
    ],
)
def test_a_message_is_read_as_people_see_it(tree, english, text, pairs):
    files = {"app_en.arb": {"a": english, "@a": {"description": "x"}}, "app_de.arb": {"a": text}}
    files["app_de.arb"]["@a"] = {"description": "y"}
    assert read(tree, {name: json.dumps(content) for name, content in files.items()}) == [("de", pairs)]


@pytest.mark.parametrize(
    ("english", "other", "language"),
    [
        ("ui_en.json", "ui_ko.json", "ko"),
        ("my_en.json", "my_de.json", "de"),
        ("app_en_US.arb", "app_zh_Hant_TW.arb", "zh"),
        ("en-us.json", "pt-br.json", "pt"),
        ("app.en.json", "app.es-419.json", "es"),
        ("English.json", "Korean.json", "ko"),
        ("en/id.json", "fil/id.json", "fil"),
    ],
)
def test_a_path_names_its_language(tree, english, other, language):
    found = read(tree, {english: '{"a": "Save"}', other: '{"a": "저장"}'})
    assert found == [(language, [("저장", "Save")])]


def test_each_locale_file_finds_its_own_english(tree):
    texts = {"ui_en": "Save", "mail_en": "Send", "ui_ko": "저장", "mail_ko": "전송"}
    found = read(tree, {f"{name}.json": json.dumps({"a": text}) for name, text in texts.items()})
    assert found == [("ko", [("저장", "Save")]), ("ko", [("전송", "Send")])]


@pytest.mark.parametrize(
    ("charset", "text"), [("ISO-8859-1", "Löschen"), ("Shift_JIS", "表示"), ("UTF-8", "Alle\u2028löschen")]
)
def test_a_catalog_is_in_the_charset_of_its_header(tmp_path, charset, text):
    content = catalog({"Do": text}, f"de\\nContent-Type: text/plain; charset={charset}")
    (tmp_path / "a.po").write_bytes(content.encode(charset))
    assert read_translations([tmp_path / "a.po"], AS_SAVED) == [("de", [(" ".join(text.split()), "Do")])]


def test_placeholders_and_markup_are_not_words():
    message = (
        "<b>%(name)s</b> 저장(&S). {{count}}개 {0} 삭제",
        "&Save <b>%(name)s</b>. Delete {{count}} {0}",
    )
    assert sentence_pairs([message]) == [("저장".encode(), b"save"), ("개 삭제".encode(), b"delete")]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"ko.json": '{"a": "저장"}'}, "needs one English locale file"),
        ({"en.json": '{"a": "Save"}'}, "name its translation too"),
        ({"en.json": '{"a": "Save"}', "ko.json": '{"b": "저장"}'}, "holds no translated text"),
        ({"app.po": 'msgid "a"\nwhat\n'}, "not a gettext catalog: see line 2"),
        ({"app.po": catalog({"Save": ""})}, "holds no translated text"),
        ({"terms.csv": "a,b\nk8s,kubernetes\n"}, "--column"),
    ],
)
def test_unusable_files_are_refused_with_the_cause(tree, files, message):
    root = tree(files)
    with pytest.raises(runtime.InputError, match=message):
        read_translations([root / name for name in files], AS_SAVED)
