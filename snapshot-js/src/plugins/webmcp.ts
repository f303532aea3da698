// The tools that a page registers: https://webmachinelearning.github.io/webmcp/

interface PageTool {
  name: string;
  description: string;
  inputSchema?: unknown;
  window: Window;
}

interface ModelContext {
  getTools(): Promise<PageTool[]>;
  executeTool(tool: PageTool, input: object, options: { signal: AbortSignal }): Promise<string | null>;
}

/** Through the prototype, since an element of that name would shadow it. Absent unless Chrome has WebMCP on. */
const modelContext = (): ModelContext | undefined => Reflect.get(Document.prototype, 'modelContext', document);

/** Those of this frame and of the frames that share theirs with it. */
export const pageTools = async (): Promise<PageTool[]> =>
  (await modelContext()
    ?.getTools?.()
    .catch(() => [])) ?? [];

/** Takes MCP's wrapping off a result of plain text. */
function outcomeOf(output: string | null) {
  let value: { content?: { text?: unknown }[]; isError?: unknown } | null;
  try {
    value = JSON.parse(output ?? 'null');
  } catch {
    return { result: output };
  }
  const parts = Array.isArray(value?.content) ? value.content.map((part) => part?.text) : [];
  const result = parts.length > 0 && parts.every((text) => typeof text === 'string') ? parts.join('\n') : value;
  return value?.isError === true ? { failure: result } : { result };
}

export async function runPageTool({ name, input, ms }: { name: string; input: object; ms: number }) {
  const tool = (await pageTools()).find((tool) => tool.name === name && tool.window === window);
  if (!tool) return { failure: 'The page has withdrawn the tool.' };
  const signal = AbortSignal.timeout(ms);
  try {
    return outcomeOf(await (modelContext() as ModelContext).executeTool(tool, input, { signal }));
  } catch (error) {
    return signal.aborted ? { unfinished: {} } : { failure: String(error) };
  }
}
