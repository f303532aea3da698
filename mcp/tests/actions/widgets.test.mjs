// Components from npm. Each reports its own state, not the DOM's.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { refOf } from '../support/index.mjs';
import { startStage } from './stage.mjs';

const { agent, openApp, ask } = await startStage();
const react = (imports, body) =>
  openApp(`import { useState } from 'react'; import { createRoot } from 'react-dom/client'; ${imports}
    function App() {
      const [state, setState] = useState({}); window.state = state;
      const set = (name, value) => setState((old) => ({ ...old, [name]: value }));
      return <>${body}</>;
    }
    createRoot(document.getElementById('root')).render(<App />);`);
const fill = (values) =>
  agent.call('fill_form', { fields: Object.entries(values).map(([name, value]) => ({ name, value })) });
const NATIVE = { Text: 'Ada L', Day: '2027-03-04', Level: '51', Tint: '#ff8800', Size: 'Large' };

test('controlled React inputs', async () => {
  const bind = (name) =>
    `aria-label="${name}" value={state.${name} ?? ''} onChange={(e) => set('${name}', e.target.value)}`;
  await react(
    '',
    `<input ${bind('Text')} /><input type="date" ${bind('Day')} /><input type="range" ${bind('Level')} /><input type="color" ${bind('Tint')} />
    <select ${bind('Size')}><option>Small</option><option>Large</option></select>
    <input aria-label="Loud" value={state.Loud ?? ''} onChange={(e) => set('Loud', e.target.value.toUpperCase())} />
    <input aria-label="Frozen" value="fixed" onChange={() => {}} />`,
  );
  assert.match(await fill({ ...NATIVE, Loud: 'quiet' }), /holds "QUIET"/);
  assert.deepEqual(await ask('state'), { ...NATIVE, Loud: 'QUIET' });
  assert.match(await agent.call('type', { name: 'Frozen', text: 'new' }), /holds "fixed", not the text given/);
});

test('Vue inputs', async () => {
  await openApp(`import { createApp, reactive } from 'vue/dist/vue.esm-browser.prod.js';
    window.state = reactive({});
    createApp({ setup: () => ({ state }), template: \`<input aria-label=Text v-model="state.Text"><input aria-label=Day type=date v-model="state.Day">
      <input aria-label=Level type=range v-model="state.Level"><input aria-label=Tint type=color v-model="state.Tint">
      <select aria-label=Size v-model="state.Size"><option>Small</option><option>Large</option></select><input aria-label=Gift type=checkbox v-model="state.Gift">\` }).mount('#root');`);
  await fill({ ...NATIVE, Gift: 'true' });
  assert.deepEqual(await ask('state'), { ...NATIVE, Gift: true });
});

test('MUI select, autocomplete, switch, slider and dialog', async () => {
  await react(
    `import { Autocomplete, Button, Dialog, DialogTitle, FormControlLabel, MenuItem, Slider, Switch, TextField } from '@mui/material';`,
    `<TextField label="Name" onChange={(e) => set('name', e.target.value)} />
    <TextField select label="Size" sx={{ width: 200 }} value={state.size ?? ''} onChange={(e) => set('size', e.target.value)}><MenuItem value="s">Small</MenuItem><MenuItem value="l">Large</MenuItem></TextField>
    <Autocomplete options={['Oslo', 'Oslofjord', 'Bergen']} onChange={(_, city) => set('city', city)} renderInput={(props) => <TextField {...props} label="City" />} />
    <FormControlLabel label="Gift" control={<Switch onChange={(e) => set('gift', e.target.checked)} />} />
    <Slider aria-label="Level" value={state.level ?? 10} onChange={(_, level) => set('level', level)} />
    <Button onClick={() => set('open', true)}>Review</Button>
    <Dialog open={!!state.open}><DialogTitle>All correct?</DialogTitle><Button onClick={() => set('open', false)}>Confirm</Button></Dialog>`,
  );
  await fill({ Name: 'Ada', Size: 'Large', City: 'Oslo', Gift: 'true', Level: '42' });
  assert.deepEqual(await ask('state'), { name: 'Ada', size: 'l', city: 'Oslo', gift: true, level: 42 });
  const opened = await agent.call('click', { name: 'Review' });
  assert.match(opened, /All correct\?/);
  await agent.refused('type', { selector: 'input[type=text]', nth: 0, text: 'x', timeoutMs: 200 }, 'NOT_ACTIONABLE');
  await agent.call('click', { snapshotRef: refOf(opened, 'Confirm') });
  assert.equal(await ask('state.open'), false);
});

test('Radix select, checkbox, radio group, slider and menu', async () => {
  await react(
    `import { Checkbox, DropdownMenu as Menu, RadioGroup, Select, Slider } from 'radix-ui'; const box = { width: 20, height: 20, display: 'block' };`,
    `<Select.Root onValueChange={(size) => set('size', size)}><Select.Trigger aria-label="Size"><Select.Value placeholder="Pick" /></Select.Trigger>
      <Select.Portal><Select.Content position="popper" style={{ background: 'white' }}><Select.Viewport>{['Small', 'Large'].map((size) => <Select.Item key={size} value={size}><Select.ItemText>{size}</Select.ItemText></Select.Item>)}</Select.Viewport></Select.Content></Select.Portal></Select.Root>
    <Checkbox.Root aria-label="Gift" style={box} onCheckedChange={(gift) => set('gift', gift)} />
    <RadioGroup.Root aria-label="Ship" onValueChange={(ship) => set('ship', ship)}><RadioGroup.Item value="post" aria-label="Post" style={box} /><RadioGroup.Item value="air" aria-label="Air" style={box} /></RadioGroup.Root>
    <Slider.Root defaultValue={[10]} onValueChange={([level]) => set('level', level)} style={{ position: 'relative', display: 'flex', width: 200, height: 20 }}><Slider.Track /><Slider.Thumb aria-label="Level" style={box} /></Slider.Root>
    <Menu.Root><Menu.Trigger>More</Menu.Trigger><Menu.Portal><Menu.Content><Menu.Item onSelect={() => set('done', true)}>Archive</Menu.Item></Menu.Content></Menu.Portal></Menu.Root>`,
  );
  await fill({ Size: 'Large', Gift: 'true', Ship: 'Air', Level: '17' });
  await agent.call('click', { snapshotRef: refOf(await agent.call('click', { name: 'More' }), 'Archive') });
  assert.deepEqual(await ask('state'), { size: 'Large', gift: true, ship: 'air', level: 17, done: true });
  assert.match(
    await agent.refused('type', { name: 'Size', text: 'Huge', timeoutMs: 300 }, 'NOT_ACTIONABLE'),
    /offers "Small", "Large"/,
  );
});

test('react-select, with options that are loaded on demand', async () => {
  await react(
    `import Select from 'react-select/async'; const load = (text) => fetch('/slow?ms=100').then((r) => r.text()).then(() => [{ label: text }, { label: text + ' East' }]);`,
    `<Select aria-label="City" loadOptions={load} onChange={({ label }) => set('city', label)} />`,
  );
  assert.match(await agent.call('type', { name: 'City', text: 'Oslo' }), /holds "Oslo"/);
  assert.deepEqual(await ask('state'), { city: 'Oslo' });
});

test('a masked field', async () => {
  await openApp(
    `import IMask from 'imask'; window.mask = IMask(f, { mask: '(000) 000-0000', lazy: false });`,
    '<input id=f aria-label=Phone>',
  );
  for (const digits of ['5551234567', '2120009999']) {
    assert.match(await agent.call('type', { name: 'Phone', text: digits }), /holds "\(\d{3}\) \d{3}-\d{4}"\./);
    assert.equal(await ask('mask.unmaskedValue'), digits);
  }
});

test('Quill', async () => {
  await openApp(`import Quill from 'quill'; window.quill = new Quill('#root'); quill.setText('old\\nlines');`);
  await agent.call('type', { selector: '#root', text: 'First 日本\nSecond' });
  await agent.call('type', { selector: '#root', text: ' and more', clearFirst: false });
  assert.equal(await ask('quill.getText()'), 'First 日本\nSecond and more\n');
});
