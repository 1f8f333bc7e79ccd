"""Axe's audit of a page of the book, without the parts that repeat thousands of times."""

from axe_playwright_python.base import AXE_SCRIPT
from axe_playwright_python.sync_playwright import Axe

# A formula's glyphs are hidden from screen readers, and are most of a page's elements. Each formula
# keeps its size and its spoken text.
_EMPTY_FORMULAS = """() => {
    const formulas = [...document.querySelectorAll("mjx-math:not(:empty)")];
    const sizes = formulas.map(formula => formula.getBoundingClientRect());
    const ems = formulas.map(formula => parseFloat(getComputedStyle(formula).fontSize));
    formulas.forEach((formula, i) => {
        formula.replaceChildren();
        formula.style.width = `${sizes[i].width / ems[i]}em`;
        formula.style.height = `${sizes[i].height / ems[i]}em`;
    });
    for (const spoken of document.querySelectorAll("mjx-assistive-mml"))
        spoken.replaceChildren(spoken.textContent);
}"""
# Texts in the same type, on the same layers of background, have the same contrast. Axe cannot judge
# one that is overlapped, so it gets the first, the middle and the last of each kind.
_SAMPLE_TEXTS = """() => {
    const layers = new Map([[null, ""]]), kinds = new Map(), samples = new Set();
    const nodes = document.querySelectorAll("*");
    for (const node of nodes) {
        const style = getComputedStyle(node);
        const layer = [style.backgroundColor, style.backgroundImage, style.opacity, style.filter];
        const isClear = layer.join() == "rgba(0, 0, 0, 0),none,1,none";
        layers.set(node, layers.get(node.parentElement) + (isClear ? "" : layer));
        const hasWords = [...node.childNodes].some(
            child => child.nodeType == Node.TEXT_NODE && /[a-z0-9]/i.test(child.data));
        if (!(hasWords && node.checkVisibility({visibilityProperty: true}))) continue;
        const kind = [style.color, style.fontSize, style.fontWeight, layers.get(node)].join();
        if (!kinds.has(kind)) kinds.set(kind, []);
        kinds.get(kind).push(node);
    }
    for (const alike of kinds.values())
        for (const index of [0, alike.length >> 1, -1]) samples.add(alike.at(index));
    nodes.forEach(node => node.toggleAttribute("data-sample", samples.has(node)));
}"""
_RULES = '[{id: "color-contrast", selector: "[data-sample], input, textarea, select"}]'
_AXE = Axe(f"{AXE_SCRIPT};\naxe.configure({{rules: {_RULES}}})")
# Axe's preloading looks for imported style sheets in the wrong folder, and requests them there.
_OPTIONS = {"resultTypes": ["violations"], "preload": False}


def serious_faults(page):
    """Look at the formulas before calling this: it empties them."""
    page.evaluate(_EMPTY_FORMULAS)
    page.evaluate(_SAMPLE_TEXTS)
    return [
        (violation["id"], node["html"][:150], node["failureSummary"])
        for violation in _AXE.run(page, options=_OPTIONS).response["violations"]
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"][:3]
    ]
