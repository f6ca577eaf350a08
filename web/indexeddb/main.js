/** IndexedDB in memory, since an opaque origin has none. Loaded only where a page uses it. */
import "fake-indexeddb/auto";
