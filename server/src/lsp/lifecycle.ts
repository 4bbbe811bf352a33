import { type Connection, createConnection, ErrorCodes, Message, ResponseError } from "vscode-languageserver/node";

/** Where a request goes that comes at the wrong time. */
const refusal = "$/launchlint/refused";

/** A connection on standard input and output that serves nothing before `initialize` or after `shutdown`. */
export function connect(): Connection {
  let phase: "new" | "serving" | "shut down" = "new";
  const connection = createConnection(process.stdin, process.stdout, {
    messageStrategy: {
      handleMessage(message, next) {
        if (Message.isNotification(message)) {
          return phase === "serving" || message.method === "exit" ? next(message) : undefined;
        }
        if (!Message.isRequest(message)) return next(message);
        const { method, id } = message;
        if (phase !== (method === "initialize" ? "new" : "serving")) {
          const refused = { jsonrpc: message.jsonrpc, id, method: refusal, params: { method, phase } };
          return next(refused);
        }
        phase = method === "shutdown" ? "shut down" : "serving";
        return next(message);
      },
    },
  });
  connection.onRequest(refusal, (request: { method: string; phase: typeof phase }) =>
    request.phase === "new"
      ? new ResponseError(ErrorCodes.ServerNotInitialized, `${request.method} came before initialize.`)
      : new ResponseError(ErrorCodes.InvalidRequest, `${request.method} came while the server is ${request.phase}.`),
  );
  return connection;
}
