export const COLOURS = ["#ff8fa3", "#ffb86b", "#ffe083", "#7ee0a8", "#7fb4ff"];
export const COLUMNS = 10;
export const PADDLE_WIDTH = 190;
export const SPEED = 900;
