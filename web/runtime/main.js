import { startRuntime } from "./start.js";

startRuntime();
