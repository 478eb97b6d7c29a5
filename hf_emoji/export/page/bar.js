// A suggestion bar under a message box. The web export's page and the Gradio demo both use it.
const REMEMBERED = 100;

// A private window denies storage to another site's frame. There, the frame's name is what survives a reload.
function stored() {
  try {
    return JSON.parse(localStorage.getItem("emoji-bar")) ?? {};
  } catch {
    return window.name.startsWith("{") ? JSON.parse(window.name) : {};
  }
}

function store(values) {
  const state = JSON.stringify(values);
  try {
    localStorage.setItem("emoji-bar", state);
  } catch {
    window.name = state;
  }
}

// `ask` gets { text, query, skinTone, onePerCluster, history } and resolves to { found, note }.
export function mountBar(root, ask) {
  const [box, keys, note, tone, variety] = ["textarea", ".keys", ".note", "select", "[type=checkbox]"].map((each) => root.querySelector(each));
  let history = stored().history ?? [];
  let isAsking = false;
  let isStale = false;
  [box.value, tone.value, variety.checked] = stored().draft ?? ["", "", false];
  const query = () => /(?<=^|\s):[\p{L}\p{N}+-][\p{L}\p{M}\p{N}_+-]+:?$/u.exec(box.value.slice(0, box.selectionEnd))?.[0] ?? "";

  function pick(emoji) {
    box.focus();
    box.setSelectionRange(box.selectionEnd - query().length, box.selectionEnd); // so that selected text is never replaced
    history = [...history, emoji].slice(-REMEMBERED);
    document.execCommand("insertText", false, emoji); // the only way to type that Ctrl+Z can undo
  }

  function key({ emoji, name }) {
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: emoji, title: name });
    button.setAttribute("aria-label", name);
    button.addEventListener("click", () => pick(emoji));
    return button;
  }

  async function refresh() {
    store({ history, draft: [box.value, tone.value, variety.checked] });
    if ((isStale = isAsking)) return;
    isAsking = true;
    try {
      const options = { skinTone: tone.value, onePerCluster: variety.checked, history };
      const answer = await ask({ text: box.value, query: query(), ...options });
      keys.replaceChildren(...answer.found.map(key));
      const hasWords = /[\p{L}\p{N}]/u.test(box.value);
      const why = query() ? "No emoji matches." : hasWords ? answer.note : "Type a message, or a colon and a word to search.";
      note.textContent = answer.found.length ? "" : why;
    } catch {
      note.textContent = "No answer came. Your message is kept; type on to try again.";
    }
    isAsking = false;
    if (isStale) refresh();
  }

  keys.addEventListener("mousedown", (event) => event.preventDefault()); // the box keeps the focus
  root.addEventListener("input", refresh);
  root.querySelector(".copy").addEventListener("click", () => {
    box.select();
    document.execCommand("copy"); // unlike the clipboard API, this needs no permission in a frame
    box.setSelectionRange(box.value.length, box.value.length);
  });
  root.querySelector(".forget").addEventListener("click", () => {
    history = [];
    refresh();
  });
  refresh();
}
