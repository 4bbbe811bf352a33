/** Which files some thread has taken on. It lies in memory that all of them share. */
export class Claims {
  private readonly total: Int32Array;
  private readonly taken: Int32Array;

  constructor(readonly memory: SharedArrayBuffer) {
    this.total = new Int32Array(memory).subarray(0, 1);
    this.taken = new Int32Array(memory).subarray(1);
  }

  static of(files: number): Claims {
    return new Claims(new SharedArrayBuffer((files + 1) * Int32Array.BYTES_PER_ELEMENT));
  }

  count(): number {
    return Atomics.load(this.total, 0);
  }

  /**
   * Takes files one by one until none is left. Neighbours share libraries and configs, so each thread keeps to a
   * stretch of its own, and works towards the next thread, with which it evens out the load.
   */
  *take(thread: number, threads: number): Generator<number> {
    const { length } = this.taken;
    const goesBack = thread % 2 === 1;
    const edge = Math.floor((length * (goesBack ? thread + 1 : thread)) / threads);
    for (let step = 0; step < length; step++) {
      const index = (goesBack ? edge - 1 - step + length : edge + step) % length;
      if (Atomics.exchange(this.taken, index, 1) === 1) continue;
      Atomics.add(this.total, 0, 1);
      yield index;
    }
  }
}
