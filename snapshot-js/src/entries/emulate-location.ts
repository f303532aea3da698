// Gives the page's own world an emulated position, or with `false` its real geolocation back.

interface Stand {
  at: [number, number];
  watchers: Map<number, PositionCallback>;
}

const STAND = Symbol.for('dev-browser-mcp location');
/** Far from the numbers of real watches. */
const FIRST_WATCH = 1e6;

export default function emulateLocation(at: [number, number] | false): void {
  const geolocation = navigator.geolocation as Geolocation & { [STAND]?: Stand };
  const { permissions } = navigator;
  const earlier = geolocation[STAND];
  if (!at) {
    if (!earlier) return;
    for (const name of [STAND, 'getCurrentPosition', 'watchPosition', 'clearWatch'])
      Reflect.deleteProperty(geolocation, name);
    Reflect.deleteProperty(permissions, 'query');
    return;
  }
  if (earlier?.at.join() === at.join()) return;
  const stand = Object.assign(earlier ?? { watchers: new Map<number, PositionCallback>() }, { at });
  const tell = (listener: PositionCallback) => {
    const [latitude, longitude] = stand.at;
    const unknown = { altitude: null, altitudeAccuracy: null, heading: null, speed: null };
    const position = { coords: { latitude, longitude, accuracy: 10, ...unknown }, timestamp: Date.now() };
    setTimeout(listener, 0, position);
  };
  for (const watcher of stand.watchers.values()) tell(watcher);
  if (earlier) return;

  let lastWatch = FIRST_WATCH;
  Object.assign(geolocation, {
    [STAND]: stand,
    getCurrentPosition: tell,
    watchPosition(listener: PositionCallback) {
      stand.watchers.set(++lastWatch, listener);
      tell(listener);
      return lastWatch;
    },
    clearWatch(id: number) {
      if (!stand.watchers.delete(id)) Geolocation.prototype.clearWatch.call(geolocation, id);
    },
  });
  permissions.query = async (descriptor) => {
    const status = await Permissions.prototype.query.call(permissions, descriptor);
    return descriptor.name === 'geolocation' ? Object.defineProperty(status, 'state', { value: 'granted' }) : status;
  };
}
