import { buy, rush } from './buying.browser.js';

const inWords = (code) => code.replaceAll('_', ' ');
const count = (value) => value.toLocaleString('en-US');

/** One sale on the page. Whatever the API says is set as text, never as markup. */
export class Card {
  element = document.querySelector('#card').content.firstElementChild.cloneNode(true);
  #sale;
  #isBuying = false;

  constructor(sale, summary, refresh) {
    this.element.ariaLabel = sale.id;
    this.#write('h2', sale.id);
    const named = sale.strategy === sale.id ? '' : `${sale.strategy}: `;
    const work = sale.lab?.workMs ? ` Each purchase takes ${sale.lab.workMs} ms of work.` : '';
    this.#write('.strategy', `${named}${summary ?? ''}${work}`);
    const select = this.#part('select');
    select.append(...Object.keys(sale.variants ?? {}).map((name) => new Option(name, name)));
    select.hidden = !sale.variants;
    this.#onPress('.buy', () => this.#buyOne(select.value), refresh);
    this.#onPress('.rush', () => this.#rush(select.value), refresh);
  }

  show(sale) {
    this.#sale = sale;
    const { stock, sold, held, total, state, variants } = sale;
    this.element.classList.toggle('oversold', stock < 0);
    this.#write('.state', stock < 0 ? `oversold by ${count(-stock)}` : inWords(state));
    this.#write('.stock', count(stock));
    this.#write('.counts', `left · ${count(sold)} sold of ${count(total)}${held ? `, ${count(held)} on hold` : ''}`);
    this.#part('.sold').style.flexGrow = Math.min(sold, total);
    this.#part('.unsold').style.flexGrow = Math.max(stock, 0);
    this.#part('.over').style.flexGrow = Math.max(-stock, 0);
    for (const option of this.#part('select').options) {
      const label = `${option.value}: ${count(variants[option.value].stock)} left`;
      if (option.text !== label) option.text = label;
    }
  }

  async #buyOne(variant) {
    const { code, message, orderId, status } = await buy(this.#sale.id, variant);
    return code ? message : `Yours: order ${orderId} is ${status}.`;
  }

  async #rush(variant) {
    const tally = new Map();
    const { id, stock, variants } = this.#sale;
    await rush(id, variant, variants?.[variant].stock ?? stock, (reply) => {
      const outcome = inWords(reply.code ?? 'won');
      tally.set(outcome, (tally.get(outcome) ?? 0) + 1);
      // The rush takes every connection, so until it ends its own replies are the news.
      if (!reply.code && !variants && reply.stock < this.#sale.stock) {
        this.show({ ...this.#sale, stock: reply.stock, sold: reply.sold });
      }
    });
    return [...tally].map(([outcome, requests]) => `${requests} ${outcome}`).join(', ');
  }

  #onPress(button, work, refresh) {
    this.#part(button).addEventListener('click', async () => {
      if (this.#isBuying) return;
      // Not `disabled`, which would take the keyboard's focus away.
      this.#part('.actions').ariaBusy = this.#isBuying = true;
      this.#write('.result', 'Buying…');
      const result = await work();
      await refresh();
      this.#write('.result', result);
      this.#part('.actions').ariaBusy = this.#isBuying = false;
    });
  }

  #part(selector) {
    return this.element.querySelector(selector);
  }

  #write(selector, text) {
    if (this.#part(selector).textContent !== text) this.#part(selector).textContent = text;
  }
}
