// Turns a person's mouse and keys on the screen's picture into Anthropic's actions.

const KEYS = {
  Enter: "Return", Backspace: "BackSpace", ArrowLeft: "Left", ArrowRight: "Right", ArrowUp: "Up", ArrowDown: "Down",
  PageUp: "Page_Up", PageDown: "Page_Down", " ": "space", "+": "plus", ContextMenu: "Menu",
};
const SILENT_KEYS = ["Shift", "Control", "Alt", "AltGraph", "Meta", "CapsLock", "Dead", "Process", "Unidentified"];
const CLICKS = ["left_click", "double_click", "triple_click"];
const DRAG_PX = 4;
const NEXT_CLICK_MS = 220;
const WHEEL_NOTCH_PX = 100;

const held = (event) =>
  [(event.ctrlKey || event.metaKey) && "ctrl", event.altKey && "alt", event.shiftKey && "shift"].filter(Boolean);

// Returns a function that sends a click which is still held back.
export function forwardInput(image, signal, { isOn, send, leave }) {
  let pressedAt = null;
  let waitingClick = null; // held back in case it becomes a double click
  let timer;
  let wheel = 0;
  let [width, height] = [0, 0]; // of the last frame, since the picture has no size while the next one loads
  image.addEventListener("load", () => ([width, height] = [image.naturalWidth, image.naturalHeight]));

  function flush() {
    clearTimeout(timer);
    if (waitingClick) send(waitingClick);
    waitingClick = null;
  }

  function act(action) {
    flush();
    send(action);
  }

  function point(event) {
    const box = image.getBoundingClientRect();
    const along = (share, size) => Math.max(0, Math.min(size - 1, Math.floor(share * size)));
    return [
      along((event.clientX - box.left) / box.width, width),
      along((event.clientY - box.top) / box.height, height),
    ];
  }

  image.addEventListener("mousedown", (event) => (pressedAt = isOn() ? point(event) : null));
  image.addEventListener("contextmenu", (event) => isOn() && event.preventDefault());
  addEventListener("mouseup", (event) => {
    const [start, fields] = [pressedAt, pressedAt && { coordinate: point(event), text: held(event).join("+") }];
    pressedAt = null;
    if (!start) return;
    if (event.button) return act({ action: event.button === 1 ? "middle_click" : "right_click", ...fields });
    if (Math.hypot(start[0] - fields.coordinate[0], start[1] - fields.coordinate[1]) > DRAG_PX) {
      return act({ action: "left_click_drag", start_coordinate: start, ...fields });
    }
    if (event.detail > 1) clearTimeout(timer);
    else flush();
    waitingClick = { action: CLICKS[Math.max(1, Math.min(event.detail, 3)) - 1], ...fields };
    timer = setTimeout(flush, NEXT_CLICK_MS);
  }, { signal });

  image.addEventListener("wheel", (event) => {
    if (document.activeElement !== image || !isOn()) return;
    event.preventDefault();
    const sideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
    wheel += (sideways ? event.deltaX : event.deltaY) * (event.deltaMode ? WHEEL_NOTCH_PX / 3 : 1);
    const notches = Math.trunc(wheel / WHEEL_NOTCH_PX);
    if (!notches) return;
    wheel -= notches * WHEEL_NOTCH_PX;
    act({
      action: "scroll", coordinate: point(event), text: held(event).join("+"), scroll_amount: Math.abs(notches),
      scroll_direction: (sideways ? ["left", "right"] : ["up", "down"])[Number(notches > 0)],
    });
  }, { passive: false });

  image.addEventListener("keydown", (event) => {
    if (SILENT_KEYS.includes(event.key) || !isOn()) return;
    event.preventDefault();
    if (event.key === "Escape" && event.shiftKey) return leave();
    const isCharacter = [...event.key].length === 1;
    const isShortcut = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
    if (isCharacter && !isShortcut) return act({ action: "type", text: event.key });
    const key = KEYS[event.key] ?? (isCharacter ? event.key.toLowerCase() : event.key);
    act({ action: "key", text: [...held(event), key].join("+") });
  });
  return flush;
}
