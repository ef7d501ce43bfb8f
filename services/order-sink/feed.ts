/** The cluster as the sink sees it: the operator's routes, over HTTP. */

/** A refusal is thrown as an error with the API's `code`. */
export interface Api {
  get<Body>(path: string, query?: Record<string, string | number | undefined>): Promise<Body>;
  pages<Item>(path: string, name: string): AsyncIterable<Item[]>;
}

/** One life of a sale: its id may be used again after a deletion. */
export interface SaleKey {
  id: string;
  incarnation: string;
}

export interface ListedSale extends SaleKey {
  lastEventId: string;
}

export interface FeedEvent {
  id: string;
  type: string;
  at: string;
  orderId?: string;
  buyer?: string | null;
  quantity?: number;
  variant?: string;
  status?: string;
  reference?: string;
  expiresAt?: string;
}

/** How far a feed has been read. `cursor` lies one event short, so that each page begins with `lastEvent` again. */
export interface Place {
  lastEvent: string | null;
  cursor: string | null;
}

export interface FeedPage {
  events: FeedEvent[];
  place: Place;
  /** How many events follow this page. */
  behind: number;
}

/** `rewound`: the feed no longer has the event that was read last. `gone`: the sale was deleted. */
export type FeedRead = FeedPage | 'rewound' | 'gone';

export const feedStart: Place = { lastEvent: null, cursor: null };
const PAGE_SIZE = 2000;

export const codeOf = (error: unknown): string | undefined => (error as { code?: string }).code;

/** An id alone would not do: a Redis that lost its latest writes gives their numbers to others. */
const fingerprint = ({ id, type, at, orderId, buyer }: FeedEvent) => JSON.stringify([id, type, at, orderId, buyer]);

export const nameOf = ({ id, incarnation }: SaleKey): string => `${id} ${incarnation}`;

/** An event's id ends in its number, and the first is 1. */
export const numberOf = (eventId: string): number => Number(eventId.split('-').at(-1));

/** Reads the id in a fingerprint. A damaged one counts as none, so that its sale is rebuilt and holds up no other. */
export const eventsBefore = ({ lastEvent }: Place): number => Number(/^\["\w+-(\d+)"/.exec(lastEvent ?? '')?.[1] ?? 0);

export class Feed {
  constructor(private readonly api: Api) {}

  async sales(): Promise<ListedSale[]> {
    const sales: ListedSale[] = [];
    for await (const page of this.api.pages<ListedSale>('sales', 'sales')) sales.push(...page);
    return sales;
  }

  async exists({ id, incarnation }: SaleKey): Promise<boolean> {
    try {
      return (await this.api.get<SaleKey>(`sales/${id}`)).incarnation === incarnation;
    } catch (error) {
      if (codeOf(error) === 'unknown_sale') return false;
      throw error;
    }
  }

  /** The events after `place`. */
  async read({ id, incarnation }: SaleKey, place: Place): Promise<FeedRead> {
    let reply: { events: FeedEvent[]; behind: number };
    try {
      reply = await this.api.get(`sales/${id}/events`, { cursor: place.cursor ?? undefined, limit: PAGE_SIZE });
    } catch (error) {
      if (codeOf(error) === 'unknown_sale' || codeOf(error) === 'stale_cursor') return 'gone';
      throw error;
    }
    const { events, behind } = reply;
    const [first, last] = [events[0], events.at(-1)];
    if (!first || !last) return place.lastEvent ? 'rewound' : { events, place, behind };
    // Without a cursor, nothing else tells the API which incarnation is meant.
    if (!first.id.startsWith(`${incarnation}-`)) return 'gone';
    if (place.lastEvent && fingerprint(first) !== place.lastEvent) return 'rewound';
    return {
      events: place.lastEvent ? events.slice(1) : events,
      place: { lastEvent: fingerprint(last), cursor: events.at(-2)?.id ?? place.cursor },
      behind,
    };
  }
}
