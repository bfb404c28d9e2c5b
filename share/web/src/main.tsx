import { render } from "preact";
import { App } from "./app";
import { followEvents } from "./data/live";

followEvents();
render(<App />, document.body);
