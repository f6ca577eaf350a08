import { COLOURS, COLUMNS, PADDLE_WIDTH, SPEED } from "./rules.js";

const canvas = document.querySelector("canvas");
const pen = canvas.getContext("2d");
const { width, height } = canvas;
const paddle = { x: width / 2, y: height - 50, w: PADDLE_WIDTH, h: 18, colour: "#e7e9ee" };
const ball = { x: width / 2, y: height / 2, w: 22, h: 22, angle: 1.2, colour: "#fff" };
let bricks = [];
let score = 0;
let isPlayed = false;

function buildWall() {
  const w = (width - 80) / COLUMNS;
  const brick = (colour, row, i) => ({
    x: 40 + w * (i + 0.5),
    y: 80 + row * 46,
    w: w - 12,
    h: 34,
    colour,
  });
  bricks = COLOURS.flatMap((colour, row) =>
    Array.from({ length: COLUMNS }, (_, i) => brick(colour, row, i)),
  );
  console.log(`A new wall of ${bricks.length} bricks.`);
}

const touches = ({ x, y, w, h }) =>
  Math.abs(ball.x - x) < (w + ball.w) / 2 && Math.abs(ball.y - y) < (h + ball.h) / 2;

function move(seconds) {
  const [dx, dy] = [Math.cos(ball.angle), Math.sin(ball.angle)];
  const hit = bricks.find(touches);
  ball.x += dx * SPEED * seconds;
  ball.y += dy * SPEED * seconds;
  if (!isPlayed) paddle.x = ball.x + Math.sin(performance.now() / 700) * paddle.w * 0.4;
  if ((ball.x < 11 && dx < 0) || (ball.x > width - 11 && dx > 0)) ball.angle = Math.PI - ball.angle;
  if (hit || (ball.y < 11 && dy < 0)) ball.angle = -ball.angle;
  if (touches(paddle)) ball.angle = -Math.PI / 2 + (1.8 * (ball.x - paddle.x)) / paddle.w;
  if (hit) score += 10;
  bricks = bricks.filter((brick) => brick !== hit);
  if (ball.y > height) {
    console.log(`Missed, with ${score} points.`);
    Object.assign(ball, { x: width / 2, y: height / 2, angle: -1.2 });
    score = 0;
  }
}

function draw() {
  pen.clearRect(0, 0, width, height);
  for (const { x, y, w, h, colour } of [...bricks, paddle, ball]) {
    pen.fillStyle = colour;
    pen.beginPath();
    pen.roundRect(x - w / 2, y - h / 2, w, h, 11);
    pen.fill();
  }
  document.querySelector("output").value = `${score} points`;
}

function frame(now, before = now) {
  if (!bricks.length) buildWall();
  move(Math.min(now - before, 30) / 1000);
  draw();
  requestAnimationFrame((next) => frame(next, now));
}

function steer(x) {
  isPlayed = true;
  paddle.x = Math.max(0, Math.min(width, x));
}

canvas.onpointermove = ({ offsetX }) => steer((offsetX * width) / canvas.clientWidth);
onkeydown = ({ key }) => {
  if (key === "ArrowLeft" || key === "ArrowRight")
    steer(paddle.x + (key === "ArrowLeft" ? -70 : 70));
};
frame(performance.now());
