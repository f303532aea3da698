// What the test pages share. Each editor gives `load(html)` and `lines()`, which reads its own model and not its DOM.

const TAGS = { bold: 'b', italic: 'i', underline: 'u', strike: 's' };

/** A line is { kind, runs }, and a run is { text, bold, italic, underline, strike, href } or { image }. */
function spelled({ kind, runs }) {
  const pieces = runs.map((run) => {
    if (run.image) return '(image)';
    const marks = Object.keys(TAGS).filter((mark) => run[mark]);
    const text = marks.reduce((inner, mark) => `<${TAGS[mark]}>${inner}</${TAGS[mark]}>`, run.text);
    return run.href ? `[${text}](${run.href})` : text;
  });
  return `${kind}: ${pieces.join('').replace(/<\/(\w)><\1>/g, '')}`.replaceAll('\u00a0', ' ');
}

/** Saves a moment after each change, as an application around an editor does. */
export function changed() {
  clearTimeout(window.saving);
  window.saving = setTimeout(async () => {
    document.querySelector('#status').textContent = 'Saving…';
    await window.hit(`saved ${window.model().join('|').slice(0, 200)}`);
    document.querySelector('#status').textContent = 'All changes saved';
  }, 300);
}

/** None of the editors has comments of its own. This pane takes the quoted text from the editor's selection. */
function offerComments(selected) {
  const pane = document.querySelector('aside');
  pane.innerHTML = '<button>Add comment</button>';
  pane.firstChild.onclick = () => {
    const on = selected();
    const box = pane.appendChild(document.createElement('div'));
    box.innerHTML = '<textarea aria-label=Comment></textarea><button>Post</button>';
    box.lastChild.onclick = () => {
      const comment = { on, text: box.firstChild.value, resolved: false };
      window.comments.push(comment);
      box.role = 'comment';
      box.innerHTML = '<p></p><button>Resolve</button>';
      box.firstChild.textContent = comment.text;
      box.lastChild.onclick = () => {
        comment.resolved = true;
        box.remove();
      };
    };
  };
}

export function expose({ load, lines, selected, lock }) {
  Object.assign(window, {
    lock,
    model: () => lines().map(spelled),
    load(html) {
      window.comments = [];
      lock(false);
      load(html);
      offerComments(selected);
    },
  });
}
