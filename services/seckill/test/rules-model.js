const isLive = ({ status }) => status === 'held' || status === 'confirmed';
const units = (orders) => orders.reduce((sum, { quantity }) => sum + quantity, 0);

/** The sale's rules as the docs state them, with no counters: everything is worked out from the list of orders. */
export class RulesModel {
  orders = [];
  events = ['created'];
  paused = false;

  constructor({ variants, limitPerBuyer }) {
    this.totals = { ...variants };
    this.limit = limitPerBuyer;
  }

  stockOf(variant) {
    return this.totals[variant] - units(this.orders.filter((order) => order.variant === variant && isLive(order)));
  }

  #isOverLimit({ buyer, quantity }) {
    return units(this.orders.filter((order) => order.buyer === buyer && isLive(order))) + quantity > this.limit;
  }

  #move(order, status, event = status) {
    order.status = status;
    this.events.push(event);
    return order;
  }

  buy(request) {
    const { buyer, key, quantity, variant } = request;
    const earlier = key && this.orders.find((order) => order.buyer === buyer && order.key === key);
    if (earlier) return earlier.quantity === quantity && earlier.variant === variant ? earlier : 'key_reused';
    if (this.paused) return 'paused';
    if (this.stockOf(variant) === 0) return 'sold_out';
    if (this.stockOf(variant) < quantity) return 'insufficient_stock';
    if (this.#isOverLimit(request)) return 'limit_reached';
    this.orders.push({ ...request });
    return this.#move(this.orders.at(-1), 'held', 'ordered');
  }

  confirm(order, { revive }) {
    if (order.status === 'confirmed') return order;
    if (order.status === 'cancelled') return 'order_cancelled';
    const fits = this.stockOf(order.variant) >= order.quantity && !this.#isOverLimit(order);
    return order.status === 'expired' && !(revive && fits) ? 'hold_expired' : this.#move(order, 'confirmed');
  }

  cancel(order, { restock, ifStatus }) {
    if (order.status === 'cancelled') return order;
    if (order.status === 'expired') return 'hold_expired';
    if (ifStatus && ifStatus !== order.status) return 'status_changed';
    if (restock === false) this.totals[order.variant] -= order.quantity;
    return this.#move(order, 'cancelled');
  }

  expire(order) {
    this.#move(order, 'expired');
  }

  restock({ variant, quantity }) {
    if (this.stockOf(variant) + quantity < 0) return 'insufficient_stock';
    this.totals[variant] += quantity;
    this.events.push('restocked');
  }

  pause(paused) {
    if (paused !== this.paused) this.events.push('changed');
    this.paused = paused;
  }

  get counters() {
    const variants = Object.entries(this.totals).map(([name, total]) => {
      const stock = this.stockOf(name);
      return [name, { stock, sold: total - stock, total }];
    });
    const held = units(this.orders.filter(({ status }) => status === 'held'));
    return { sold: units(this.orders.filter(isLive)), held, variants: Object.fromEntries(variants) };
  }
}
