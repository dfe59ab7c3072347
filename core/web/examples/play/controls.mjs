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
  touch: { Forward: "the stick", Sprint: "the stick far out", LockOn: "The Lock button" },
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
  /** The action of each key, finger and button that is down. @type {Map<string, string>} */
  #held = new Map();
  #isStickHeld = false;
  /** Presses that no frame has seen yet: a tap may be shorter than one. @type {Set<string>} */
  #tapped = new Set();
  #onPress;

  /** @param {HTMLCanvasElement} canvas @param {(action: string) => void} onPress */
  constructor(canvas, onPress) {
    this.#onPress = onPress;
    addEventListener("keydown", (event) => {
      const action = KEYS[event.code];
      if (!action || event.ctrlKey || event.metaKey || event.altKey || event.target instanceof HTMLInputElement) return;
      event.preventDefault();
      if (!event.repeat) this.#press(event.code, action, "keys");
    });
    // A Mac reports no key that comes up while Command is down, and a menu takes the keyboard without a blur.
    addEventListener("keyup", (event) => (event.key === "Meta" ? this.#held.clear() : this.#held.delete(event.code)));
    addEventListener("contextmenu", (event) => {
      if (event.target instanceof HTMLInputElement) this.#held.clear();
      else event.preventDefault();
    });
    // Safari zooms on a pinch whatever the style says, and a touchpad's pinch is a wheel with Control.
    addEventListener("gesturestart", (event) => event.preventDefault());
    addEventListener("blur", () => this.#held.clear());
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      if (event.deltaY) onPress(event.deltaY > 0 ? "ZoomOut" : "ZoomIn");
    });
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
    for (const button of document.querySelectorAll("button")) {
      // Space would press a button that kept the focus after a click.
      button.addEventListener("click", ({ detail }) => detail && button.blur());
      const { action } = button.dataset;
      if (action) button.addEventListener("pointerdown", (down) => this.#press(`${down.pointerId}`, action, "touch"));
    }
    for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
      addEventListener(type, ({ pointerId }) => this.#held.delete(`${pointerId}`));
    }
    if (matchMedia("(pointer: coarse)").matches) this.#use("touch");
  }

  /** Fills `intent` and `turn` for a frame. @param {number} seconds */
  poll(seconds) {
    const pad = navigator.getGamepads?.().find((pad) => pad?.connected);
    for (const [button, action] of BUTTONS) {
      if (!pad?.buttons[button]?.pressed) this.#held.delete(`pad ${button}`);
      else if (!this.#held.has(`pad ${button}`)) this.#press(`pad ${button}`, action, "pad");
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
    this.#tapped.clear();
  }

  /** @param {string} action */
  nameOf(action) {
    return NAMES[this.device][action] ?? action;
  }

  /** @param {string} action */
  #has(action) {
    return this.#tapped.has(action) || [...this.#held.values()].includes(action);
  }

  /** @param {string} plus @param {string} minus */
  #axis(plus, minus) {
    return Number(this.#has(plus)) - Number(this.#has(minus));
  }

  /** @param {string} by @param {string} action @param {string} device */
  #press(by, action, device) {
    this.#held.set(by, action);
    this.#tapped.add(action);
    this.#use(device);
    this.#onPress(action);
  }

  /** @param {string} device */
  #use(device) {
    this.device = device;
    document.body.classList.toggle("touched", device === "touch");
  }

  /**
   * The first finger on the left half is a stick, and any other looks.
   * @param {HTMLElement} canvas @param {PointerEvent} down
   */
  #followFinger(canvas, down) {
    this.#use("touch");
    const [isStick, lifted] = [down.clientX < innerWidth / 2 && !this.#isStickHeld, new AbortController()];
    this.#isStickHeld ||= isStick;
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
        this.#isStickHeld &&= !isStick;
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
