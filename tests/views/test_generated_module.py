"""Generated JavaScript in a browser, which has none of Node's globals."""

from tests.memory.test_between_targets import HUNTER, LIFE, in_python
from treegen.language import parse
from treegen.targets import Options, render

GAME = """async ([text, life]) => {
    const hunter = await import(URL.createObjectURL(new Blob([text], { type: "text/javascript" })));
    let memory = hunter.newMemory(1);
    const actions = life.map((x, at) => {
        memory = at % 2 ? structuredClone(memory) : JSON.parse(JSON.stringify(memory));
        return hunter.decide({ x }, { memory, dt: 1 }).action;
    });
    return [actions, JSON.parse(JSON.stringify(memory))];
}"""


def test_it_decides_as_python_does_and_its_memory_survives_copying(tab):
    module = render("js", parse(HUNTER, "hunter.tgen"), Options())["hunter.mjs"]
    actions, saved = in_python({"seed": 1}, LIFE)
    played, memory = tab.evaluate(GAME, [module, LIFE])
    assert (played, memory["情绪"], memory["seed"]) == (actions, "愤怒", saved["seed"])
