/** Says what long work is doing, now and then. Work that ends before the first tick says nothing. */
export class Progress {
  private timer?: NodeJS.Timeout;
  private activity = "";
  private hasPrinted = false;

  /** `print` is given an empty line when work that it has told of ends. */
  constructor(
    private readonly print: (line: string) => void,
    private readonly seconds: number,
  ) {}

  set(activity: string): void {
    this.activity = activity;
    const start = Date.now();
    this.timer ??= setInterval(() => {
      this.hasPrinted = true;
      this.print(`eks-guard: ${this.activity} (${Math.round((Date.now() - start) / 1000)} s)`);
    }, this.seconds * 1000).unref();
  }

  end(): void {
    clearInterval(this.timer);
    if (this.hasPrinted) this.print("");
    this.timer = undefined;
    this.hasPrinted = false;
  }
}
