import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const FILES = { "/": ["index.html", "text/html"], "/tasks.js": ["tasks.js", "text/javascript"] };
const data = existsSync("data.json") ? JSON.parse(readFileSync("data.json", "utf8")) : { users: {}, tasks: [] };

function answer(response, status, body) {
  writeFileSync("data.json", JSON.stringify(data));
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

async function handleApi(request, response) {
  if (request.url === "/api/login") {
    const token = randomUUID();
    data.users[token] = (await json(request)).name;
    response.setHeader("set-cookie", `token=${token}; Path=/`);
    return answer(response, 200, {});
  }
  const user = data.users[request.headers.cookie?.replace("token=", "")];
  if (!user) return answer(response, 401, {});
  if (request.method === "DELETE") data.tasks = [];
  if (request.method === "POST") {
    const { title, hours } = await json(request);
    if (hours > 8) return answer(response, 400, { error: "A task takes a day at most." });
    data.tasks.push({ title: title.trim(), hours });
  }
  const total = data.tasks.reduce((sum, task) => sum + task.hours, 0);
  answer(response, 200, { user, tasks: data.tasks, total });
}

createServer((request, response) => {
  if (request.url.startsWith("/api/")) return handleApi(request, response);
  const [file, type] = FILES[request.url] ?? FILES["/"];
  response.writeHead(200, { "content-type": type }).end(readFileSync(`public/${file}`));
}).listen(4310, "127.0.0.1");
