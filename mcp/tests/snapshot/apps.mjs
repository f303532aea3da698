// Small applications made of real components.

export const MUI = `
  import { useState } from 'react';
  import { createRoot } from 'react-dom/client';
  import * as M from '@mui/material';
  function App() {
    const [open, setOpen] = useState(false);
    const [size, setSize] = useState('Small');
    const [tab, setTab] = useState(0);
    return <main>
      <M.Tabs value={tab} onChange={(_, next) => setTab(next)}><M.Tab label="Order" /><M.Tab label="History" /></M.Tabs>
      <M.TextField label="Customer" defaultValue="Ada" helperText="As on the card" required />
      <M.TextField label="Notes" multiline />
      <M.FormControl><M.InputLabel id="size">Size</M.InputLabel>
        <M.Select labelId="size" label="Size" value={size} onChange={(event) => setSize(event.target.value)}>
          <M.MenuItem value="Small">Small</M.MenuItem><M.MenuItem value="Large">Large</M.MenuItem>
        </M.Select></M.FormControl>
      <M.FormControlLabel control={<M.Checkbox defaultChecked />} label="Gift wrap" />
      <M.FormControlLabel control={<M.Switch />} label="Express" />
      <M.Slider aria-label="Tip" defaultValue={30} />
      <M.Autocomplete options={['Oslo', 'Lima']} renderInput={(props) => <M.TextField {...props} label="City" />} />
      <M.Accordion><M.AccordionSummary>Terms</M.AccordionSummary><M.AccordionDetails>No refunds</M.AccordionDetails></M.Accordion>
      <M.Chip label="Coupon" onDelete={() => hit('coupon')} />
      <M.Button onClick={() => setOpen(true)}>Cancel order</M.Button>
      <M.Dialog open={open}><M.DialogTitle>Really cancel?</M.DialogTitle>
        <M.DialogActions><M.Button onClick={() => setOpen(false)}>Keep it</M.Button></M.DialogActions></M.Dialog>
    </main>;
  }
  createRoot(root).render(<App />);`;

export const RADIX = `
  import { createRoot } from 'react-dom/client';
  import { Checkbox, DropdownMenu, RadioGroup, Slider, Switch, Tabs } from 'radix-ui';
  import Select from 'react-select';
  createRoot(root).render(<form>
    <style>{'button, [role=slider] { min-width: 20px; min-height: 20px; display: inline-block }'}</style>
    <Checkbox.Root id="terms" defaultChecked /><label htmlFor="terms">Accept terms</label>
    <Switch.Root aria-label="Dark mode" />
    <RadioGroup.Root aria-label="Plan" defaultValue="pro">
      <RadioGroup.Item value="free" aria-label="Free" /><RadioGroup.Item value="pro" aria-label="Pro" />
    </RadioGroup.Root>
    <Slider.Root defaultValue={[40]} style={{ position: 'relative', display: 'block', height: 20 }}><Slider.Thumb aria-label="Volume" /></Slider.Root>
    <Tabs.Root defaultValue="a">
      <Tabs.List><Tabs.Trigger value="a">Account</Tabs.Trigger><Tabs.Trigger value="b">Billing</Tabs.Trigger></Tabs.List>
      <Tabs.Content value="a">Your profile</Tabs.Content><Tabs.Content value="b">Your invoices</Tabs.Content>
    </Tabs.Root>
    <DropdownMenu.Root><DropdownMenu.Trigger>Actions</DropdownMenu.Trigger>
      <DropdownMenu.Portal><DropdownMenu.Content>
        <DropdownMenu.Item onSelect={() => hit('archive')}>Archive</DropdownMenu.Item>
        <DropdownMenu.Item disabled>Erase</DropdownMenu.Item>
      </DropdownMenu.Content></DropdownMenu.Portal></DropdownMenu.Root>
    <Select aria-label="Flavour" options={['Mango', 'Lime'].map((label) => ({ label, value: label }))} />
  </form>);`;

export const QUILL = `
  import Quill from 'quill';
  import css from 'quill/dist/quill.snow.css';
  document.head.append(Object.assign(document.createElement('style'), { textContent: css }));
  new Quill('#root', { theme: 'snow' }).setText('Dear Ada,\\nThank you.');`;

/** A list whose rows are keyed by position, so that sorting it rewrites them in place. */
export const VUE = `
  import { createApp, h, ref } from 'vue';
  const people = ref(['Grace', 'Ada', 'Edsger']);
  const row = (name) => h('div', { class: 'person' }, [h('span', name), h('button', { onClick: () => hit('remove ' + name) }, 'Remove')]);
  createApp(() => [
    h('div', { onClick: () => people.value.sort() }, 'Sort by name'),
    h('section', people.value.map(row)),
  ]).mount('#root');`;
