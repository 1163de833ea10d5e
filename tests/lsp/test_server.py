"""Drives `treegen lsp` as an editor does. Positions are in UTF-16 code units, as in VS Code."""

import asyncio
import sys
from pathlib import Path

import pytest
import pytest_lsp
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tests.language.test_analysis import HEALER

pytestmark = pytest.mark.asyncio(loop_scope="module")

COMBAT = "## Fights back.\ntree combat:\n    if health > 50: attack\n"
GUARD = """brain Guard
include "parts/combat.tgen"
enum Noise: quiet, loud
## Hit points: *not* [a link](x).
input health: float in 0..100
input noise: Noise
action patrol, attack, go(speed: float), flee = 7
decide:
    if noise == loud: combat
    if health < 5: go(speed: 2)
    patrol
"""
ARCHER = (
    'brain Archer\ninclude "parts/combat.tgen"\ninput health: int\naction attack\ndecide:\n combat\n attack\n'
)
LONER = "brain Loner\ninput health: int\nreturns float\ndecide: return health\n"


@pytest_lsp.fixture(
    scope="module",
    config=pytest_lsp.ClientServerConfig(server_command=[sys.executable, "-m", "treegen", "lsp"]),
)
async def client(lsp_client: pytest_lsp.LanguageClient):
    capabilities = pytest_lsp.client_capabilities("visual-studio-code")
    await lsp_client.initialize_session(types.InitializeParams(capabilities))
    yield
    await lsp_client.shutdown_session()
    assert not lsp_client.messages  # a handler that raises says so there


@pytest.fixture
def project(client, tmp_path):
    folder = tmp_path / "守卫 game"
    (folder / "parts").mkdir(parents=True)
    files = {"guard": GUARD, "archer": ARCHER, "loner": LONER, "parts/combat": COMBAT}
    for name, text in files.items():
        (folder / f"{name}.tgen").write_text(text, "utf-8")
    (folder / "treegen.toml").write_text('rules = ["."]\n')
    opened = []

    def open_file(name, text=None):
        opened.append(Document(client, folder / f"{name}.tgen", text))
        return opened[-1]

    yield open_file
    for each in opened:
        client.text_document_did_close(types.DidCloseTextDocumentParams(each.id))


def units(text):
    return len(text.encode("utf-16-le")) // 2


def offset(text, position):
    *above, line = text.split("\n")[: position.line + 1]
    before = line.encode("utf-16-le")[: 2 * position.character].decode("utf-16-le")
    return len("\n".join([*above, before]))


def applied(text, edits):
    for edit in sorted(edits, key=lambda edit: offset(text, edit.range.start), reverse=True):
        text = text[: offset(text, edit.range.start)] + edit.new_text + text[offset(text, edit.range.end) :]
    return text


class Document:
    def __init__(self, client, path, text):
        self.client, self.path, self.version = client, path, 1
        self.text = path.read_text("utf-8") if text is None else text
        self.id = types.TextDocumentIdentifier(path.as_uri())
        item = types.TextDocumentItem(self.id.uri, "treegen", 1, self.text)
        client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def type(self, text):
        self.text, self.version = text, self.version + 1
        self.client.text_document_did_change(
            types.DidChangeTextDocumentParams(
                types.VersionedTextDocumentIdentifier(self.version, self.id.uri),
                [types.TextDocumentContentChangeWholeDocument(text)],
            )
        )

    def at(self, marked):
        """The position of the `^` in a piece of the text."""
        start = self.text.index(marked.replace("^", "")) + marked.index("^")
        *above, line = self.text[:start].split("\n")
        return {"text_document": self.id, "position": types.Position(len(above), units(line))}

    def within(self, range):
        return self.text[offset(self.text, range.start) : offset(self.text, range.end)]

    async def diagnostics(self, wanted):
        """Waits until they satisfy `wanted`, which takes their messages as one text."""
        async with asyncio.timeout(60):
            while (found := self.client.diagnostics.get(self.id.uri)) is None or not wanted(
                "\n".join(each.message for each in found)
            ):
                await asyncio.sleep(0.01)
        return found

    async def rename(self, marked, name):
        params = types.RenameParams(**self.at(marked), new_name=name)
        edit = await self.client.text_document_rename_async(params)
        return {Path(uri).stem: edits for uri, edits in edit.changes.items()}

    async def fixes(self, marked):
        position = self.at(marked)["position"]
        params = types.CodeActionParams(self.id, types.Range(position, position), types.CodeActionContext([]))
        actions = await self.client.text_document_code_action_async(params)
        return {each.title: applied(self.text, each.edit.changes[self.id.uri]) for each in actions}


async def test_mistakes_in_unsaved_text_are_placed_after_chinese_and_emoji(project):
    guard = project("guard")
    text = GUARD.replace("input noise", "## a\u2028b\ninput `😀体力`: bool\ninput noise").replace(
        "\n", "\r\n"
    )
    guard.type(text.replace("if health < 5", "if `😀体力` and helth < 5"))
    [problem] = await guard.diagnostics(lambda text: "did you mean 'health'?" in text)
    assert (guard.within(problem.range), problem.severity) == ("helth", types.DiagnosticSeverity.Error)
    [fixed] = (await guard.fixes("hel^th")).values()
    assert fixed == guard.text.replace("helth", "health")
    guard.type(fixed)
    await guard.diagnostics(lambda text: not text)


async def test_a_part_is_judged_within_each_brain_that_includes_it(project):
    combat, guard = project("parts/combat"), project("guard")
    combat.type(COMBAT.replace("attack", "flee"))
    [problem] = await combat.diagnostics(lambda text: "no action or tree 'flee' (in archer.tgen)" in text)
    assert combat.within(problem.range) == "flee"
    combat.type(COMBAT.replace("combat", "fight"))
    await guard.diagnostics(lambda text: "no action or tree 'combat'" in text)


async def test_saving_runs_the_tests_and_check_and_typing_clears_them(client, project):
    loner = project("loner", "")
    rules = LONER.replace("decide:", "decide:\n if health > 1 and health < 0: return 1\n")
    loner.type(rules + 'test "t":\n given health = 2\n expect 3\n')
    client.text_document_did_save(types.DidSaveTextDocumentParams(loner.id))
    failure, *findings = await loner.diagnostics(lambda text: "never" in text)
    assert failure.message.startswith('test "t" failed: expected 3, but got')
    assert (loner.within(failure.range), findings[0].range.start.line) == ("expect", 4)
    loner.type(rules)
    await loner.diagnostics(lambda text: not text)


async def test_with_no_project_brains_are_looked_for_in_the_editors_folder(client, project, tmp_path):
    (tmp_path / "守卫 game/treegen.toml").unlink()
    combat = project("parts/combat")
    await combat.diagnostics(lambda text: "there is no value 'health'" in text)
    added = types.WorkspaceFoldersChangeEvent([types.WorkspaceFolder(tmp_path.as_uri(), "games")], [])
    client.workspace_did_change_workspace_folders(types.DidChangeWorkspaceFoldersParams(added))
    await combat.diagnostics(lambda text: "there is no value" not in text)


COMPLETIONS = [
    ("if a.^", "id hp distance", "mana"),
    ("if mana > 1 and in_c^", "a mana in_cover heal_below potions threat sqrt dt", "heal allies f"),
    ("if bark == ^", "none medic", "drink"),
    ("if current != ^", "heal attack", "medic"),
    ("if since(^", "heal outnumbered", "medic"),
    ("if count(x in ^", "allies foes", "mana"),
    ("if sum(x.^ for x in foes) > 1: rest", "id hp", "mana"),
    ("if mana > 1 ^", "and or", "then mana"),
    ("if mana > 1: dr^", "heal drink keep pass", "mana if"),
    ("^", "heal if pick", "mana input"),
    ("heal(^", "target", "mana"),
    ("heal(target: ^", "a mana", "target"),
    ("drink ^", "then", "and"),
    ("drink then potions = 1, ^", "potions panic bark", "mana"),
    ("match bark:\n            ^", "none medic else", "heal"),
    ("sequence:\n            ^", "until for once", "heal"),
    ("rest  # a ^", "", "heal then"),
    ("rest\ninput extra: ^", "float int bool Bark Unit", "mana"),
    ("rest\nsta^", "state", "heal"),
    ('rest\ntest "t":\n    given ^', "allies mana piety potions", "outnumbered"),
    ('rest\ntest "t":\n    given foes = [(id: 1, ^', "id hp", "mana"),
    ('rest\ntest "t":\n    expect heal(^', "target", "mana"),
]


@pytest.mark.parametrize(("typed", "offered", "withheld"), COMPLETIONS)
async def test_completion_offers_what_fits_on_a_line_half_typed(client, project, typed, offered, withheld):
    marked = HEALER[: HEALER.index("if mana >= 30")] + typed
    healer = project("healer", marked.replace("^", "") + "\n")
    items = await client.text_document_completion_async(types.CompletionParams(**healer.at(marked)))
    labels = [item.label for item in items]
    assert [label for label in labels if label in offered.split()] == offered.split()
    assert not set(labels) & set(withheld.split())
    assert {healer.within(item.text_edit.range) for item in items} <= {"", "in_c", "dr", "sta"}


async def test_hover_shows_the_declaration_and_its_doc_as_text(client, project):
    guard = project("guard", GUARD.replace("health < 5:", "health < :"))
    hover = await client.text_document_hover_async(types.HoverParams(**guard.at("if hea^lth")))
    code, doc = "input health: float in 0..100", r"Hit points: \*not\* \[a link\](x)."
    assert hover.contents.value == f"```treegen\n{code}\n```\n{doc}"


async def test_every_name_and_built_in_word_of_the_healer_has_a_hover(client, project):
    healer = project("healer", HEALER)
    shown = {
        "^Unit[8]": "record Unit:\n    id: int",
        "= ^medic": "Bark.medic = 1",
        "lowest a.^hp": "hp: float in 0..1",
        "lowest ^a.hp": "pick a in allies",
        "= ^hp /": "hp: float",
        "since(^outnumbered": "> 2  # bool",
        "heal(^target: a": "target: int",
        ": ^drink then": "action drink = 2",
        "in ^foes highest": "input foes: Unit[16]",
        "* ^dt": "seconds",
    }
    for marked, text in shown.items():
        hover = await client.text_document_hover_async(types.HoverParams(**healer.at(marked)))
        assert text in hover.contents.value


def places(locations):
    return [(Path(each.uri).stem, each.range.start.line + 1) for each in locations]


async def test_definitions_and_references_cross_includes(client, project):
    guard, combat = project("guard"), project("parts/combat")

    async def definitions(document, marked):
        return places(
            await client.text_document_definition_async(types.DefinitionParams(**document.at(marked)))
        )

    assert await definitions(guard, "loud: com^bat") == [("combat", 2)]
    assert await definitions(guard, '"par^ts') == [("combat", 1)]
    assert sorted(await definitions(combat, "^health")) == [("archer", 3), ("guard", 5)]
    params = types.ReferenceParams(types.ReferenceContext(False), **guard.at("input ^health"))
    assert places(await client.text_document_references_async(params)) == [("guard", 10), ("combat", 3)]


async def test_the_outline_keeps_a_broken_declaration(client, project):
    guard = project("guard", GUARD.replace("noise: Noise", "noise Noise"))
    found = await client.text_document_document_symbol_async(types.DocumentSymbolParams(guard.id))
    names = "Guard parts/combat.tgen Noise health noise patrol attack go flee decide"
    assert [each.name for each in found] == names.split()
    assert [each.name for each in found[2].children] == ["quiet", "loud"]
    assert guard.within(found[-1].range) == GUARD[GUARD.index("decide") : -1]


async def test_formatting_tidies_a_sound_file_and_leaves_a_broken_one(client, project):
    guard = project("guard", GUARD.replace("    ", "\t").replace(" < ", "<") + "# 😀")
    params = types.DocumentFormattingParams(guard.id, types.FormattingOptions(4, True))
    assert applied(guard.text, await client.text_document_formatting_async(params)) == GUARD + "# 😀\n"
    guard.type("brain  (")
    assert not await client.text_document_formatting_async(params)


async def test_a_rename_follows_a_shared_part_into_other_brains_and_no_further(project):
    guard = project("guard", GUARD.replace("health < 5:", "health < :"))
    edits = await guard.rename("input hea^lth", "hit points")
    texts = {"guard": guard.text, "archer": ARCHER, "combat": COMBAT}
    assert {name: applied(texts[name], each) for name, each in edits.items()} == {
        name: text.replace("health", "`hit points`") for name, text in texts.items()
    }


async def test_a_rename_tells_a_field_from_a_parameter_of_the_same_name(project):
    healer = project("healer", HEALER)
    renamed = applied(HEALER, (await healer.rename("f.^hp", "生命"))["healer"])
    function = "let threat(hp: float, distance: float) = hp /"
    assert renamed == HEALER.replace("hp", "生命").replace(function.replace("hp", "生命"), function)


@pytest.mark.parametrize(
    ("marked", "name", "message"),
    [
        ("input ^mana", "piety", "'piety' is declared twice"),
        ("input ^mana", "dt", "'dt' already has a meaning"),
        ("pray, ^rest", "pass", "'pass' already has a meaning"),
        ("input ^mana", "", "cannot be its name"),
        ("^decide", "x", "no name here"),
    ],
)
async def test_a_rename_that_would_change_the_meaning_is_refused(project, marked, name, message):
    with pytest.raises(JsonRpcException, match=message):
        await project("healer", HEALER).rename(marked, name)


async def test_quick_fixes_pin_numbers_and_mend_a_keyword(project):
    guard = project("guard")
    pinned = "action patrol = 0, attack = 1, go(speed: float) = 2, flee = 7"
    assert pinned in (await guard.fixes("action ^patrol"))["Pin the numbers of the actions"]
    assert await guard.fixes("enum ^Noise") == {
        "Pin the numbers of Noise": GUARD.replace("quiet, loud", "quiet = 0, loud = 1")
    }
    guard.type(GUARD.replace("if noise", "iff noise"))
    assert await guard.fixes("^iff") == {"Change to if": GUARD}
