"""What a query finds, with the default model and without one."""

import json
import unicodedata
from pathlib import Path

import numpy as np
import pytest

import runtime


def cases_in(name):
    lines = (Path(__file__).parents[2] / "cases" / name).read_text("utf-8").splitlines()
    return [case for case in map(json.loads, lines) if case["kind"] == "labels"]


@pytest.fixture(scope="module", params=["labels", "labels-32k", None])
def index_of(request):
    model = request.param and runtime.load(request.param)
    return lambda items: runtime.LabelIndex(items, model)


@pytest.mark.parametrize("case", cases_in("search.jsonl"), ids=lambda case: case["name"])
def test_reported_case(index_of, case):
    index = index_of([{"id": item["id"], "label": item["text"]} for item in case["items"]])
    ids = [hit.id for hit in index.search(case["query"])]
    expect = case["expect"]
    assert ids[:1] == [expect["first"]] if "first" in expect else set(expect.get("includes", ())) <= set(ids)
    assert bool(ids) != expect.get("empty", False)


@pytest.mark.parametrize(
    "case",
    cases_in("reported-labels.jsonl") + cases_in("reported-labels-2.jsonl"),
    ids=lambda case: case["name"],
)
def test_reported_case_with_the_defaults(case):
    index = runtime.LabelIndex([{"id": item["id"], "label": item["text"]} for item in case["items"]])
    assert index.search(case["query"])[0].id == case["expect"]["first"]


# A query, the label that must lead, its kind of match, its matched text, and the rivals that precede it.
FIRSTS = [
    ("zahlen", "Zahlen", "exact", "Zahlen", "Zählen"),
    ("zähl", "Zählen", "prefix", "Zähl", "Zahlen"),
    ("résumé", "Résumé", "exact", "Résumé", "Resume|Resumé"),
    ("cafe", "Cafe\u0301 noir", "prefix", "Cafe\u0301", "Cage"),
    ("strasse", "Große Straße", "words", "Straße", "Strass"),
    ("istanbul", "İstanbul", "exact", "İstanbul", "Instant"),
    ("isik", "Işık", "exact", "Işık", "Risk"),
    ("lodz", "Łódź", "exact", "Łódź", "Lods"),
    ("smorrebrod", "Smørrebrød", "exact", "Smørrebrød", "Smorgas"),
    ("οδος", "ΟΔΌΣ", "exact", "ΟΔΌΣ", "Οδηγός"),
    ("office", "Oﬃce tools", "prefix", "Oﬃce", "Offline"),
    ("wifi", "Ｗｉ－Ｆｉ", "exact", "Ｗｉ Ｆｉ", "Wife"),
    ("email", "E-mail", "exact", "E mail", "Emails"),
    ("dont", "Don’t save", "prefix", "Don t", "Done"),
    ("ecran", "Fond d'écran", "words", "écran", "Écrin"),
    ("download", "Down\u00adload", "exact", "Down\u00adload", "Downloads"),
    ("настройик", "Настройки", "typo", "Настройки", "Надстройка"),
    ("שלום", "שָׁלוֹם", "exact", "שָׁלוֹם", "שלוש"),
    ("ﾀﾞｳﾝﾛｰﾄﾞ", "ダウンロード", "exact", "ダウンロード", "タウンロード"),
    ("ガス", "ｶﾞｽ料金", "prefix", "ｶﾞｽ", "カス"),
    ("だうん", "ダウンロード", "prefix", "ダウン", "アップロード"),
    ("設定", "通知の設定を開く", "words", "設定", "定設"),
    ("修改密码", "修改登录密码", "words", "修改 密码", "修改头像"),
    ("wifi设置", "设置WiFi", "words", "设置WiFi", "蓝牙设置"),
    ("설저", "설정", "prefix", "설정", "서점"),
    ("섭", "서버 관리", "prefix", "서버", "설정"),
    ("환경섲", "환경서적", "prefix", "환경서적", "환경설정"),
    ("닭", "달기", "prefix", "달기", "다기"),
    ("호", "화면", "prefix", "화", "하늘"),
    ("ㅅㅈ", "설정", "acronym", "설정", "저장"),
    ("설정", "환경설정을 열기", "words", "설정", "정설"),
    (unicodedata.normalize("NFD", "설정"), "설정", "exact", "설정", "설정값"),
    ("ภาษา", "ตั้งค่าภาษา", "words", "ภาษา", "ภาพ"),
    ("c#", "C# compiler", "prefix", "C#", "C compiler|C++ compiler"),
    ("c", "C", "exact", "C", "C++|C#"),
    ("net", ".NET runtime", "words", "NET", "Planet"),
    ("nodejs", "Node.js", "exact", "Node js", "Nodes"),
    ("at&t", "AT&T", "exact", "AT&T", "Att"),
    ("?", "?", "exact", "?", "Help|…"),
    ("❤", "❤\ufe0f Likes", "prefix", "❤\ufe0f", "Links"),
    ("👍", "Votes 👍🏽", "words", "👍🏽", "Votes 👎🏽"),
    ("save", "Save", "exact", "Save", "Save…|Save as"),
    ("polish", "polish", "exact", "polish", "Polish"),
    ("s", "Save as script", "prefix", "S", "Auto save"),
    ("ins ro", "Insert row", "words", "Ins ro", "Insert column"),
    ("new new", "New new", "exact", "New new", "New"),
    ("libreofficeca", "Open LibreOffice Calc", "words", "LibreOffice Ca", "Open LibreOffice Base"),
    ("pass word reset", "Reset password", "words", "Reset password", "Reset layout"),
    ("work flwo", "Workflow", "typo", "Workflow", "Work hours"),
    ("darkmdoe", "Dark mode", "typo", "Dark mode", "Data model"),
    ("notfic", "Notifications", "typo", "Notific", "Notes"),
    ("vsc", "Visual Studio Code", "acronym", "V S C", "Vsync"),
    ("shot", "Screenshot", "infix", "shot", "Screen"),
    ("editt", "Edit", "typo", "Edit", "Edit template"),
    ("baxk", "Back", "typo", "Back", "Balk"),
    ("filles", "Files", "typo", "Files", "Filled"),
    ("bynd", "Bond", "typo", "Bond", "Bynk"),
    ("mp3", "MP3 player", "prefix", "MP3", "MP4"),
    ("room 10", "Room 10", "exact", "Room 10", "Room 101|Room 1"),
    ("togsid", "Toggle Sidebar", "acronym", "Tog Sid", "Toggle Terminal|Together"),
    ("gmaps", "Google Maps", "acronym", "G Maps", "Maps|Games"),
    ("vs code", "Visual Studio Code", "acronym", "V S Code", "Code|QR code"),
    ("fmtdoc", "Format Document", "acronym", "F m t Doc", "Format Selection"),
    ("new msg", "New Message", "acronym", "New M s g", "New Window"),
    ("k8s", "Kubernetes", "acronym", "K s", "Keyboards|Keys"),
    ("ff14", "Final Fantasy XIV", "acronym", "F F XIV", "Final Fantasy XV"),
    ("rocky 2", "Rocky II", "exact", "Rocky II", "Rocky|Rocky III|Rocky 2000"),
    ("final fantasy vii", "Final Fantasy 7", "exact", "Final Fantasy 7", "Final Fantasy VI"),
    ("level 2", "Top level 2", "words", "level 2", "Level 20"),
    ("inv 4471", "INV-2024004471", "infix", "INV 4471", "INV-2024447100"),
    ("q and a", "Q&A", "exact", "Q&A", "Quit"),
    ("terms & cond", "Terms and conditions", "prefix", "Terms and cond", "Terms of use"),
    ("bolum vi", "Bölüm Vİ", "exact", "Bölüm Vİ", "Bölüm V"),
    ("groesse", "Größe", "exact", "Größe", "Gross"),
    ("münster", "Muenster", "exact", "Muenster", "Monster"),
    ("مدرسه", "مدرسة", "exact", "مدرسة", "مدرس"),
    ("utils", "a/b/c/utils.js", "prefix", "utils", "utils/a.js|my_utils.js|utilsx.js"),
    ("readme", "README.md", "prefix", "README", "docs/README.md"),
    ("user", "src\\app\\user.cs", "prefix", "user", "user\\a.cs"),
    ("app/user", "src/app/user.py", "words", "app user", "src/user/app.py"),
    ("src/u", "src/user/model.py", "prefix", "src u", "lib/src/u.py"),
    ("import", "Import/Export", "prefix", "Import", "Data import"),
    ("ㅇㄹ ㅅㅈ", "알림 설정", "acronym", "알림 설정", "설정"),
    ("dkffla tjf", "알림 설정", "prefix", "알림 설", "설정"),
    ("вфкл ьщву", "Dark mode", "exact", "Dark mode", "Data model"),
    ("czmm", "重置密码", "acronym", "重置密码", "密码"),
    ("yinh", "銀行帳戶", "prefix", "銀行", "音乐"),
    ("網絡", "网络连接", "prefix", "网络", "连接"),
    ("しゃsh", "しゃしん", "prefix", "しゃ", "Share"),
    ("a" * 100 + "x", "a" * 100 + "x", "exact", "a" * 100 + "x", "a" * 100 + "y"),
]


@pytest.mark.parametrize(("query", "label", "match", "marked", "rivals"), FIRSTS)
def test_first_hit(index_of, query, label, match, marked, rivals):
    hit = index_of([*rivals.split("|"), label]).search(query)[0]
    assert (hit.label, hit.match) == (label, match)
    assert " ".join(label[start:stop] for start, stop in hit.spans) == marked


@pytest.mark.parametrize(
    ("query", "labels"),
    [
        ("error 404", ["Error 405", "Error 440"]),
        ("invoice2024", ["Invoice 2023"]),
        ("12345", ["12354", "1234", "12445"]),
        ("10 room", ["Room 101"]),
        ("error 404", ["Error 1404"]),
        ("", ["Home", ""]),
        ("  ", ["Home"]),
        ("...", ["Home", "Open..."]),
        ("qzjx vkwq", ["Home", "Files", "Trash"]),
        ("\ud800", ["Home"]),
    ],
)
def test_nothing_is_found(index_of, query, labels):
    assert index_of(labels).search(query) == []


def test_kinds_come_in_order(index_of):
    items = [
        {"label": "Storage", "context": "Where each file goes"},
        "Fiel guide",
        "Find in last export",
        "Open filer",
        "Open file",
        "File manager",
        "Filename",
        {"label": "Document", "aliases": ["Paper", "File"]},
        "File",
    ]
    hits = index_of(items).search("file")
    assert [hit.match for hit in hits[:7]] == [
        "exact",
        "alias",
        "prefix",
        "words",
        "prefix",
        "words",
        "acronym",
    ]
    assert {hit.match for hit in hits[7:]} == {"typo", "context"}
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert hits[0].score == 1 and hits[1].spans == () and hits[-1].score > 0


def test_a_query_may_span_label_and_context(index_of):
    items = ["Members list", {"id": "team", "label": "Members", "context": "Invite and remove 联系人"}]
    assert index_of(items).search("invite members")[0][::3] == ("team", "context")
    assert index_of(items).search("联系")[0][::3] == ("team", "context")


@pytest.mark.parametrize(
    ("typos", "found"), [(0, []), (1, ["notifcations"]), (2, ["notifcations", "notifcatons"])]
)
def test_typos_can_be_tightened(index_of, typos, found):
    index = index_of(["Notifications"])
    assert [query for query in ("notifcations", "notifcatons") if index.search(query, typos=typos)] == found
    assert index.search("notif", typos=typos)[0].match == "prefix"


def test_long_texts_match_to_their_end(index_of):
    label = " ".join(f"w{number}" for number in range(5000)) + " quarantine " + "設定" * 5000
    index = index_of(["w1", label])
    assert [label[start:stop] for start, stop in index.search("quarantine")[0].spans] == ["quarantine"]
    assert index.search(label)[0][::3] == (label, "exact")


def test_a_word_like_no_other_gets_a_wider_search(index_of):
    index = index_of(["Plain text", "Dependent"])
    assert index.search("dependendent")[0][::3] == ("Dependent", "typo")
    assert index.search("plain tekst")[0][::3] == ("Plain text", "typo")
    assert {hit.match for hit in index.search("dependendent", typos=2)} <= {"meaning"}


@pytest.mark.parametrize("label", ["٢٠٢٤ تقرير", "२०२४ रिपोर्ट", "รายงาน ๒๐๒๔"])
def test_digits_of_any_script_are_the_same_number(label):
    assert [hit.id for hit in runtime.LabelIndex([label, "2025"], None).search("2024")] == [label]


def test_aliases_may_be_an_array():
    index = runtime.LabelIndex([{"label": "Members", "aliases": np.array(["People", "Staff"])}], None)
    assert index.search("staff")[0].match == "alias"


def test_a_number_keeps_its_point_and_its_order(index_of):
    ratios = index_of(["Ratio 16:9", {"label": "Ratio 9:16", "weight": 2}])
    assert [hit.label for hit in ratios.search("16:9")] == ["Ratio 16:9"]
    speeds = index_of(["Speed 0.5x", "Speed 1.5x", "Speed 5x"])
    assert [speeds.search(query)[0].label for query in ("5x", "1.5", "1 5")] == [
        "Speed 5x",
        *["Speed 1.5x"] * 2,
    ]
    assert speeds.search("speed 15x")[0].match == "typo"


def test_a_slash_in_a_script_without_case_makes_no_path(index_of):
    assert index_of(["재생/일시정지"]).search("재생")[0].match == "prefix"


@pytest.mark.parametrize("before", [63, 511, 512, 5000])
def test_abbreviations_are_found_after_any_number_of_labels(before):
    index = runtime.LabelIndex([*map(str, range(before)), "Toggle Sidebar", "Messages", "Kubernetes"], None)
    found = [index.search(query)[0].label for query in ("togsid", "msgs", "k8s")]
    assert found == ["Toggle Sidebar", "Messages", "Kubernetes"]


def test_one_letter_among_others_does_not_turn_on_its_keyboard():
    assert not runtime.LabelIndex(["10 µs"], None).search("m")
    assert runtime.LabelIndex(["10 µs", "Μενού"], None).search("men")[0].label == "Μενού"
