import type { Test } from "./decisions";
import { type BranchPath, Lazy, type Predicate } from "./paths";

export const always = constant(true);
export const never = constant(false);

function constant(holds: boolean): Predicate {
  return Object.assign(new Lazy(() => holds), { isConstant: true, seen: holds });
}

export function certain(holds: boolean): Predicate {
  return holds ? always : never;
}

export function asked(test: Test): Predicate {
  return new Lazy((path) => path.decide(test), true);
}

export function not(predicate: Predicate): Predicate {
  if (predicate === always || predicate === never) return certain(predicate === never);
  return new Lazy((path) => {
    const holds = path.get(predicate);
    return holds === undefined ? undefined : !holds;
  }, true);
}

export function and(first: Predicate, second: Predicate): Predicate {
  if (first === never || second === always) return first;
  if (second === never || first === always) return second;
  const bothHold = (path: BranchPath): boolean | undefined => {
    const holds = path.get(first);
    if (holds === false) return false;
    const alsoHolds = path.get(second);
    return alsoHolds === false ? false : holds && alsoHolds;
  };
  return new Lazy(bothHold, true, [first, second]);
}

export function or(first: Predicate, second: Predicate): Predicate {
  if (first === always || second === never) return first;
  if (second === always || first === never) return second;
  return new Lazy((path) => {
    const holds = path.get(first);
    if (holds === true) return true;
    const alsoHolds = path.get(second);
    return alsoHolds === false ? holds : alsoHolds;
  }, true);
}

/** A truth whose very form depends on the path, as that of `[ $A = b ]` depends on what `A` holds. */
export function deferred(build: (path: BranchPath) => Predicate): Predicate {
  const form = new Lazy(build);
  return new Lazy((path) => {
    const predicate = path.get(form);
    return predicate && path.get(predicate);
  }, true);
}

/** Holds on one path, and on all that extend it. */
export function along({ decided: { decisions } }: BranchPath): Predicate {
  if (decisions.length === 0) return always;
  const agrees = (path: BranchPath): boolean | undefined => {
    let isOpen = false;
    for (const { test, holds } of decisions) {
      const answer = path.decide(test);
      if (answer === !holds) return false;
      isOpen ||= answer === undefined;
    }
    return isOpen ? undefined : true;
  };
  return new Lazy(agrees, true, undefined, decisions);
}
