// Turns what the pointer and the wheel do over a timeline into times.

import { rowHeight, timeAt } from "./lanes.js";

/**
 * @typedef {object} Gestures
 * @property {(row: number, time: number) => void} hover the row is -1 off the bars
 * @property {(row: number, time: number) => void} click
 * @property {(from: number, to: number) => void} sweep while a drag lasts
 * @property {(from: number, to: number) => void} show
 * @property {(factor: number, around: number) => void} zoom
 */

/**
 * The listeners for the element around a picture.
 * @param {Element} picture
 * @param {import("./lanes.js").Scale} scale
 * @param {Gestures} gestures
 * @returns {Attributes}
 */
export function gestureListeners(picture, scale, { hover, click, sweep, show, zoom }) {
  /** @type {number | undefined} */
  let dragStart;
  /** @param {MouseEvent} event */
  const xIn = (event) => event.clientX - picture.getBoundingClientRect().left;
  /** @param {MouseEvent} event */
  const rowOf = (event) => (xIn(event) < scale.left ? -1 : Math.floor((event.clientY - picture.getBoundingClientRect().top) / rowHeight));
  /** @param {number} x */
  const timeOf = (x) => Math.min(Math.max(timeAt(scale, x), scale.from), scale.to);

  /**
   * @param {MouseEvent} event
   * @param {Gestures["show"]} ifDragged
   * @param {Gestures["click"]} otherwise
   */
  function dispatch(event, ifDragged, otherwise) {
    const x = xIn(event);
    if (dragStart !== undefined && Math.abs(x - dragStart) > 4) ifDragged(timeOf(Math.min(x, dragStart)), timeOf(Math.max(x, dragStart)));
    else otherwise(rowOf(event), timeOf(x));
  }

  return {
    pointerdown: (event) => {
      dragStart = event.button === 0 ? xIn(event) : undefined;
      event.currentTarget.setPointerCapture(event.pointerId);
    },
    pointermove: (event) => dispatch(event, sweep, hover),
    pointerup: (event) => {
      if (dragStart !== undefined) dispatch(event, show, click);
      dragStart = undefined;
    },
    pointercancel: () => (dragStart = undefined),
    pointerleave: () => hover(-1, 0),
    // The plain wheel is left to scroll the page. A pinch on a touchpad comes as the wheel with Ctrl.
    wheel: (event) => {
      const shift = ((scale.to - scale.from) * event.deltaX) / scale.width;
      if (event.ctrlKey || event.metaKey) zoom(2 ** (event.deltaY / 150), timeOf(xIn(event)));
      else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) show(scale.from + shift, scale.to + shift);
      else return;
      event.preventDefault();
    },
  };
}
