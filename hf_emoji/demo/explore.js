// `facts` maps each emoji to its name, category, sub-category, cluster, neighbours, and the nearest emoji on the map.
const [asked, answer] = ["#asked", "#answer"].map((each) => element.querySelector(each));
const bare = (text) => text.replace(/[\u{1F3FB}-\u{1F3FF}\uFE0F]/gu, "");
const emojis = new Map(Object.keys(facts).map((emoji) => [bare(emoji), emoji]));

function made(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

function key(emoji) {
  const button = made("button", emoji);
  [button.dataset.emoji, button.title] = [emoji, facts[emoji][0]];
  return button;
}

function show(emoji, others = []) {
  const [name, category, subcategory, cluster, neighbours, onMap] = facts[emoji];
  const mapped = onMap === emoji ? "It is circled on the map." : `Its nearest emoji on the map, ${onMap}, is circled.`;
  answer.replaceChildren(
    made("h3", `${emoji} ${name}`),
    made("p", `Category: ${category}. Sub-category: ${subcategory}. Cluster: ${cluster}. ${mapped}`),
    made("div", "Used most alike: ", ...neighbours.map(key)),
    ...(others.length ? [made("div", "Other matches: ", ...others.map(key))] : []),
  );
  element.querySelector(".map .marked")?.classList.remove("marked");
  element.querySelector(`.map [data-emoji="${onMap}"]`).classList.add("marked");
}

asked.addEventListener("input", () => {
  const last = [...new Intl.Segmenter().segment(bare(asked.value))].map(({ segment }) => emojis.get(segment)).findLast(Boolean);
  const words = asked.value.trim().toLowerCase();
  const named = Object.keys(facts).filter((emoji) => facts[emoji][0].toLowerCase().includes(words));
  named.sort((one, other) => facts[one][0].length - facts[other][0].length);
  if (last) show(last);
  else if (words && named.length) show(named[0], named.slice(1, 9));
  else if (words) answer.replaceChildren(made("p", "The model knows no such emoji."));
});

element.addEventListener("click", ({ target }) => {
  if (!target.dataset.emoji) return;
  show((asked.value = target.dataset.emoji));
  answer.scrollIntoView({ block: "nearest" });
});
show(Object.keys(facts)[0]);
