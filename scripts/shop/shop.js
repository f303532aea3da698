const TEAS = [
  { name: 'Sencha', note: 'Green, grassy and bright', cents: 850, brew: '#a9bf5a' },
  { name: 'Earl Grey', note: 'Black, with bergamot', cents: 700, brew: '#a3542a' },
  { name: 'Milk Oolong', note: 'Round and buttery', cents: 1200, brew: '#dfb04e' },
  { name: 'Rooibos', note: 'Sweet, with no caffeine', cents: 600, brew: '#c2432b' },
  { name: 'Silver Needle', note: 'White, light as melon', cents: 1650, brew: '#d9cf94' },
  { name: 'Butterfly Pea', note: 'Blue until you add lemon', cents: 900, brew: '#4a5fc1' },
];

const byId = (id) => document.getElementById(id);
const euros = (cents) => `€${(cents / 100).toFixed(2)}`;
const element = (tag, ...children) => {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
};

/** Quantities, by tea. */
const cart = new Map();

function showCart() {
  const lines = [...cart].map(([tea, quantity]) => ({
    text: `${quantity} × ${tea.name}`,
    cents: quantity * tea.cents,
  }));
  byId('cart').replaceChildren(
    ...lines.map(({ text, cents }) => element('li', text, ' ', element('span', euros(cents)))),
  );
  const total = lines.reduce((sum, line) => sum + line.cents, 0);
  byId('total').textContent = cart.size ? `Total: ${euros(total)}` : 'The cart is empty.';
  byId('begin-checkout').hidden = !cart.size || !byId('checkout').hidden;
}

function cardOf(tea) {
  const card = byId('tea').content.firstElementChild.cloneNode(true);
  card.style.setProperty('--brew', tea.brew);
  card.querySelector('.name').textContent = tea.name;
  card.querySelector('.note').textContent = tea.note;
  card.querySelector('.price').textContent = euros(tea.cents);
  const form = card.querySelector('form');
  form.quantity.ariaLabel = `Quantity of ${tea.name}`;
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    cart.set(tea, (cart.get(tea) ?? 0) + form.quantity.valueAsNumber);
    byId('outcome').textContent = '';
    showCart();
  });
  return card;
}

const cards = TEAS.map(cardOf);
byId('teas').append(...cards);

byId('search').addEventListener('input', ({ target }) => {
  const wanted = target.value.trim().toLowerCase();
  for (const [index, card] of cards.entries()) card.hidden = !TEAS[index].name.toLowerCase().includes(wanted);
  byId('no-match').hidden = cards.some((card) => !card.hidden);
});

byId('begin-checkout').addEventListener('click', () => {
  byId('checkout').hidden = false;
  showCart();
  byId('checkout').elements.name.focus();
});

byId('checkout').addEventListener('submit', async (event) => {
  event.preventDefault();
  const { name, email, delivery, gift } = Object.fromEntries(new FormData(event.target));
  const items = Object.fromEntries([...cart].map(([tea, quantity]) => [tea.name, quantity]));
  const body = JSON.stringify({ name, email, delivery, gift: Boolean(gift), items });
  const response = await fetch('orders', { method: 'POST', body }).catch(() => null);
  if (!response?.ok) {
    byId('outcome').textContent = 'The order did not go through. Please try again.';
    return;
  }
  byId('outcome').textContent = `Thank you, ${name}. Order ${await response.text()} is confirmed.`;
  event.target.reset();
  event.target.hidden = true;
  cart.clear();
  showCart();
});
