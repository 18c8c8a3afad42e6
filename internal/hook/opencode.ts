// Written by `pear hook install --agent opencode`, which replaces this file when it runs again.
// It has Pear judge each turn, and sends the agent back to work if the change is rejected.
import { exec } from "node:child_process";

const command: string = "COMMAND";

type Answer = { reason?: string; systemMessage?: string };
type Turn = { agent?: string; model?: object };
type Part = { type: string; text?: string; synthetic?: boolean };
type Event = { type: string; properties: { sessionID?: string } };
type Client = {
  session: {
    get(request: object): Promise<{ data?: { parentID?: string } }>;
    messages(request: object): Promise<{ data?: { info: { error?: object } }[] }>;
    promptAsync(request: object): Promise<unknown>;
  };
  tui: { showToast(request: object): Promise<unknown> };
};

export const Pear = async ({ client, directory }: { client: Client; directory: string }): Promise<object> => {
  const open = new Map<string, Turn>(); // the turns under way, by session

  const ask = async (event: object): Promise<Answer> => {
    const answer = await new Promise<Answer>((resolve) => {
      const child = exec(command, { cwd: directory }, (error, output) => {
        resolve(error ? { systemMessage: `Pear checked nothing: ${error.message}` } : JSON.parse(output || "{}"));
      });
      child.stdin?.on("error", () => {}).end(JSON.stringify(event)); // The callback reports a failed start.
    });
    if (answer.systemMessage) {
      await client.tui.showToast({ body: { message: answer.systemMessage, variant: "info", duration: 15000 } });
    }
    return answer;
  };

  return {
    "chat.message": async ({ sessionID }: { sessionID: string }, { message, parts }: { message: Turn; parts: Part[] }): Promise<void> => {
      const session = await client.session.get({ path: { id: sessionID } });
      if (session.data?.parentID) return; // A subagent's work is judged with its parent's turn.
      open.set(sessionID, { agent: message.agent, model: message.model });
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic).map((part) => part.text);
      await ask({ hook_event_name: "chat.message", session_id: sessionID, prompt: typed.join("\n"), source: typed.length ? "user" : "system" });
    },

    event: async ({ event }: { event: Event }): Promise<void> => {
      const id = event.properties?.sessionID ?? "";
      const turn = open.get(id);
      if (!turn || event.type !== "session.idle") return;
      open.delete(id);
      const messages = await client.session.messages({ path: { id }, query: { limit: 1 } });
      const failed = messages.data?.at(-1)?.info.error; // An interruption is an error too.
      const { reason } = await ask({ hook_event_name: "session.idle", session_id: id, status: failed ? "aborted" : "completed" });
      if (reason) await client.session.promptAsync({ path: { id }, body: { ...turn, parts: [{ type: "text", text: reason }] } });
    },
  };
};
