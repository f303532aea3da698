// One typical call of each tool. `args` may depend on the run's number; `before` is an untimed call that it needs.

/** The tools whose work depends on the page. */
export const pageCalls = (url) => ({
  goto: { args: { url } },
  click: { args: { selector: '#count' } },
  type: { args: (n) => ({ selector: '#field', text: `Ada Lovelace ${n}` }) },
  fill_form: { args: (n) => ({ fields: [{ selector: '#field', value: `Grace Hopper ${n}` }] }) },
  press: { args: { key: 'a' } },
  pointer: { args: (n) => ({ selector: n % 2 ? '#count' : '#ask' }) },
  scroll: { args: { dy: 200 } },
  evaluate: { args: { code: 'document.title' } },
  snapshot: {},
  read: {},
  screenshot: {},
  wait_for_selector: { args: { selector: '#count' } },
  auth_check: {},
  console: {},
  network: {},
  site: {},
});

/** The rest, except `ask_user`, which waits for a person, and `batch`, which is a route. */
export const otherCalls = (url) => ({
  dialog: { before: ['click', { selector: '#ask' }], args: { action: 'dismiss' } },
  upload: { args: { selector: '#file', paths: ['note.txt'] } },
  download: { args: { url } },
  pdf: {},
  storage: { args: { action: 'get' } },
  watch: { args: (n) => ({ action: 'create', name: `checkpoint-${n}` }) },
  emulate: { args: (n) => ({ colorScheme: n % 2 ? 'dark' : 'default' }) },
  route: { args: { action: 'list' } },
  audit: { args: { only: 'accessibility' } },
  record: { before: ['record', { action: 'start' }], args: { action: 'stop' } },
  fetch: { args: { url } },
  task: {},
  profile: {},
  relay_status: {},
  ensure_extension_connected: {},
  pages_list: {},
  page_close: { before: ['goto', { url, pageName: 'spare' }], args: { pageName: 'spare' } },
  page_delete_mapping: { before: ['goto', { url, pageName: 'spare' }], args: { name: 'spare' } },
  page_open: {},
});
