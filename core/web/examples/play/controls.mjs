// Keys, mouse, touch and gamepad, as one intent.

/** @type {Record<string, string>} */
const KEYS = {
  KeyW: "Forward", ArrowUp: "Forward", KeyS: "Back", ArrowDown: "Back", KeyA: "Left", KeyD: "Right",
  ArrowLeft: "LookLeft", ArrowRight: "LookRight", Space: "Jump", KeyC: "Crouch", ShiftLeft: "Sprint",
  ShiftRight: "Sprint", KeyE: "Dash", KeyV: "View", KeyT: "LockOn", KeyR: "Restart",
};
/** The buttons of the standard gamepad. @type {[number, string][]} */
const BUTTONS = [
  [0, "Jump"], [1, "Crouch"], [2, "Dash"], [3, "View"], [7, "Sprint"], [10, "Sprint"], [11, "LockOn"], [9, "Restart"],
];
/** What a sign calls an action, on each device. @type {Record<string, Record<string, string>>} */
const NAMES = {
  keys: { Forward: "W", Jump: "Space", Crouch: "C", Sprint: "Shift", Dash: "E", LockOn: "T" },
  pad: { Forward: "the stick", Jump: "A", Crouch: "B", Sprint: "RT", Dash: "X", LockOn: "R3" },
  touch: { Forward: "the stick", Sprint: "the stick far out", LockOn: "A double tap" },
};
/** Degrees for each pixel of mouse or finger, and for each second of key or stick. */
const [MOUSE, FINGER, TURN] = [0.12, 0.3, 170];
const [DEAD_ZONE, STICK_PIXELS] = [0.15, 50];

/** @param {number} axis */
const live = (axis = 0) => (Math.sign(axis) * Math.max(0, Math.abs(axis) - DEAD_ZONE)) / (1 - DEAD_ZONE);

export class Controls {
  /** The device that was used last. */
  device = "keys";
  intent = { forward: 0, right: 0, jump: false, crouch: false, sprint: false, dash: false };
  /** Degrees to turn in this frame. */
  turn = { yaw: 0, pitch: 0 };
  #moved = { yaw: 0, pitch: 0 };
  #stick = { x: 0, y: 0 };
  /** @type {Set<string>} */
  #held = new Set();
  /** @type {Set<string>} */
  #padHeld = new Set();
  /** Presses that no tick has seen yet: a tap may be shorter than one. @type {Set<string>} */
  #tapped = new Set();
  #onPress;

  /** @param {HTMLCanvasElement} canvas @param {(action: string) => void} onPress */
  constructor(canvas, onPress) {
    this.#onPress = onPress;
    addEventListener("keydown", (event) => {
      const action = KEYS[event.code];
      if (!action || event.ctrlKey || event.metaKey || event.target instanceof HTMLInputElement) return;
      event.preventDefault();
      if (!event.repeat) this.#press(this.#held, action, "keys");
    });
    addEventListener("keyup", (event) => this.#held.delete(KEYS[event.code]));
    addEventListener("blur", () => this.#held.clear());
    canvas.addEventListener("wheel", (event) => onPress(event.deltaY > 0 ? "ZoomOut" : "ZoomIn"), { passive: true });
    canvas.addEventListener("dblclick", () => this.device === "touch" && onPress("LockOn"));
    canvas.addEventListener("pointerdown", (event) => {
      if (event.pointerType !== "mouse") return this.#followFinger(canvas, event);
      // Where the pointer cannot be locked, dragging still looks.
      canvas.requestPointerLock?.()?.catch(() => {});
    });
    canvas.addEventListener("pointermove", (event) => {
      if (event.pointerType !== "mouse" || !(document.pointerLockElement || event.buttons)) return;
      this.#moved.yaw -= event.movementX * MOUSE;
      this.#moved.pitch -= event.movementY * MOUSE;
    });
    for (const button of document.querySelectorAll("[data-action]")) {
      const action = button.getAttribute("data-action") ?? "";
      button.addEventListener("pointerdown", () => this.#press(this.#held, action, "touch"));
      button.addEventListener("pointerleave", () => this.#held.delete(action));
    }
    if (matchMedia("(pointer: coarse)").matches) this.#use("touch");
  }

  /** Fills `intent` and `turn` for a frame. @param {number} seconds */
  poll(seconds) {
    const pad = navigator.getGamepads?.().find((pad) => pad?.connected);
    for (const [, action] of BUTTONS) {
      const isDown = BUTTONS.some(([button, own]) => own === action && pad?.buttons[button]?.pressed);
      if (!isDown) this.#padHeld.delete(action);
      else if (!this.#padHeld.has(action)) this.#press(this.#padHeld, action, "pad");
    }
    const { intent, turn } = this;
    intent.forward = this.#axis("Forward", "Back") - this.#stick.y - live(pad?.axes[1]);
    intent.right = this.#axis("Right", "Left") + this.#stick.x + live(pad?.axes[0]);
    intent.jump = this.#has("Jump");
    intent.crouch = this.#has("Crouch");
    intent.dash = this.#has("Dash");
    intent.sprint = this.#has("Sprint") || Math.hypot(this.#stick.x, this.#stick.y) > 1.3;
    turn.yaw = this.#moved.yaw + (this.#axis("LookLeft", "LookRight") - live(pad?.axes[2])) * TURN * seconds;
    turn.pitch = this.#moved.pitch - live(pad?.axes[3]) * TURN * 0.6 * seconds;
    this.#moved.yaw = this.#moved.pitch = 0;
  }

  /** Call it once a tick has seen the intent. */
  forgetTaps() {
    this.#tapped.clear();
  }

  /** @param {string} action */
  nameOf(action) {
    return NAMES[this.device][action] ?? action;
  }

  /** @param {string} action */
  #has(action) {
    return this.#held.has(action) || this.#padHeld.has(action) || this.#tapped.has(action);
  }

  /** @param {string} plus @param {string} minus */
  #axis(plus, minus) {
    return Number(this.#has(plus)) - Number(this.#has(minus));
  }

  /** @param {Set<string>} held @param {string} action @param {string} device */
  #press(held, action, device) {
    held.add(action);
    this.#tapped.add(action);
    this.#use(device);
    this.#onPress(action);
  }

  /** @param {string} device */
  #use(device) {
    this.device = device;
    document.body.classList.toggle("touched", device === "touch");
  }

  /** The left half is a stick, and the right half looks. @param {HTMLElement} canvas @param {PointerEvent} down */
  #followFinger(canvas, down) {
    this.#use("touch");
    const [isStick, lifted] = [down.clientX < innerWidth / 2, new AbortController()];
    const knob = /** @type {HTMLElement} */ (document.querySelector("#stick div"));
    /** @param {number} x @param {number} y */
    const push = (x, y) => {
      this.#stick = { x, y };
      const pixels = (STICK_PIXELS * 0.8) / Math.max(1, Math.hypot(x, y));
      knob.style.translate = `${x * pixels}px ${y * pixels}px`;
    };
    let last = down;
    /** @param {PointerEvent} event */
    const follow = (event) => {
      if (event.pointerId !== down.pointerId) return;
      if (event.type !== "pointermove") {
        if (isStick) push(0, 0);
        lifted.abort();
      } else if (isStick) {
        push((event.clientX - down.clientX) / STICK_PIXELS, (event.clientY - down.clientY) / STICK_PIXELS);
      } else {
        this.#moved.yaw -= (event.clientX - last.clientX) * FINGER;
        this.#moved.pitch -= (event.clientY - last.clientY) * FINGER;
      }
      last = event;
    };
    for (const type of /** @type {const} */ (["pointermove", "pointerup", "pointercancel"])) {
      canvas.addEventListener(type, follow, { signal: lifted.signal });
    }
  }
}
