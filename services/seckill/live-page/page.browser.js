import { Card } from './card.browser.js';

const POLL_MS = 500;
const MOST_SALES = 100;
/** The pair that makes the point comes first. */
const FEATURED = ['none', 'batched'];

const list = document.querySelector('#sales');
const notice = document.querySelector('#notice');
/** By incarnation: a sale that is made again may have other settings, and gets a new card. */
const cards = new Map();
let summaries;
let lastAsked = 0;
let lastShown = 0;

async function get(path) {
  const response = await fetch(path, { cache: 'no-store', signal: AbortSignal.timeout(5000) });
  if (!response.ok) throw new Error(`status ${response.status}`);
  return response.json();
}

function show(sales) {
  const rank = ({ id }) => (FEATURED.includes(id) ? FEATURED.indexOf(id) : FEATURED.length);
  for (const [incarnation, card] of cards) {
    if (sales.some((sale) => sale.incarnation === incarnation)) continue;
    card.element.remove();
    cards.delete(incarnation);
  }
  for (const [index, sale] of sales.toSorted((a, b) => rank(a) - rank(b)).entries()) {
    if (!cards.has(sale.incarnation)) {
      cards.set(sale.incarnation, new Card(sale, summaries.get(sale.strategy), refresh));
      list.insertBefore(cards.get(sale.incarnation).element, list.children[index] ?? null);
    }
    cards.get(sale.incarnation).show(sale);
  }
  document.querySelector('#demo').hidden = !FEATURED.every((id) => sales.some((sale) => sale.id === id));
}

async function refresh() {
  const asked = ++lastAsked;
  let news = '';
  try {
    summaries ??= new Map((await get('strategies')).strategies.map(({ name, summary }) => [name, summary]));
    const { sales, cursor } = await get(`sales?limit=${MOST_SALES}`);
    // Replies can overtake one another.
    if (asked < lastShown) return;
    lastShown = asked;
    show(sales);
    if (sales.length === 0) news = 'No sale is open to everyone.';
    if (cursor) news = `These are the first ${MOST_SALES} open sales.`;
  } catch {
    news = 'The cluster is not answering, so these figures may be out of date. Trying again…';
  }
  if (notice.textContent !== news) notice.textContent = news;
}

for (;;) {
  if (!document.hidden) await refresh();
  await new Promise((resolve) => setTimeout(resolve, POLL_MS));
}
