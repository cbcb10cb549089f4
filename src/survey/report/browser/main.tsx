import { render } from "preact";
import type { PageData } from "../page-data.js";
import { Report } from "./report.js";

const [data, root] = [document.getElementById("data"), document.getElementById("report")];
if (data && root) render(<Report data={JSON.parse(data.textContent) as PageData} />, root);
