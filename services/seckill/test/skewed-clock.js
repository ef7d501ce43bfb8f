// Loaded ahead of a replica, to put its wall clock off by `?ms=`.
const skewMs = Number(new URL(import.meta.url).searchParams.get('ms'));
const TrueDate = Date;

globalThis.Date = class extends TrueDate {
  constructor(...given) {
    super(...(given.length > 0 ? given : [TrueDate.now() + skewMs]));
  }

  static now() {
    return TrueDate.now() + skewMs;
  }
};
Object.defineProperty(performance, 'timeOrigin', { value: performance.timeOrigin + skewMs });
