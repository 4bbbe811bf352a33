import { shipped } from "../../catalog/catalog";
import type { Fix, Intent } from "../../fixes/intent";
import { chooseRelease } from "../../launch/choose-release";
import { releaseDirectiveAt } from "../../launch/directive";
import type { FieldLookup } from "../../launch/python-observations";
import { unregisteredFlags } from "../../launch/trainer";
import { quoted } from "../../text/prose";
import { editDistance, nearest } from "../../text/similar";
import type { Origin } from "../../text/source";
import type { Report, Rule, RuleContext } from "../rule";
import { type Field, fieldsOf, isFieldOfSomeRelease, recentReleasesWith } from "./fields";

export const defensiveGetattr: Rule = {
  id: "defensive-getattr",
  category: "advice",
  severity: "warning",
  summary: "`getattr` or `hasattr` with a literal name on SGLang's launch arguments.",
  example: {
    file: "loader.py",
    bad: 'revision = getattr(server_args, "revision", None)\n',
    good: "revision = server_args.revision\n",
  },
  checkFile(context) {
    const lookups = context.observed("field-lookup");
    const hasOwnFields = lookups.some(isNoTrainers);
    for (const lookup of lookups) {
      if (isMethod(lookup)) continue;
      if (lookup.owner || context.options.getattrObjects === "all") {
        context.report({ place: lookup.place, ...judge(lookup, context, hasOwnFields) });
      } else if (lookup.inOwnPackage) {
        const message = `${subjects[lookup.form]} hides a rename of ${quoted(lookup.field)}, and SGLang's maintainers ban it on every object. Test with isinstance, or always set the field.`;
        context.report({ place: lookup.place, severity: "info", message });
      }
    }
  },
};

/** A test for something that the same statement calls. */
function isMethod({ reads }: FieldLookup): boolean {
  return reads.some(({ source, end }) => source.text[end] === "(");
}

/** A setting that trainers do not register. The project then declares its `sglang_` fields itself, with its own defaults. */
function isNoTrainers({ owner, field }: FieldLookup): boolean {
  if (owner !== "trainer" || !(field.replace(/^sglang_/, "--").replaceAll("_", "-") in unregisteredFlags)) return false;
  // `--sglang-config` is a trainer's own.
  return !fieldsOf(owner, shipped, shipped.server.newest).has(field);
}

const subjects: Readonly<Record<FieldLookup["form"], string>> = {
  getattr: "getattr",
  hasattr: "hasattr",
  get: "A lookup with get",
  in: "A test with in",
  except: "Catching AttributeError",
};

function judge(
  lookup: FieldLookup,
  { reading, options }: RuleContext,
  hasOwnFields: boolean,
): Pick<Report, "message" | "fixes" | "severity"> {
  const { builtin, owner, field: name, fallback, place } = lookup;
  const subject = subjects[lookup.form];
  const general = `${subject} hides a rename of ${quoted(name)}, or a typo in it. If the field is always there, read it directly.`;
  if (!owner) return { message: general };
  const directive = releaseDirectiveAt(reading.directives, place);
  const { release, catalogs } = chooseRelease(lookup.release, directive, options, lookup);
  const fields = fieldsOf(owner, catalogs, release.version);
  const mayBeShim = !release.exact && !lookup.release?.version && !lookup.inOwnPackage && !isPlainRead(lookup);
  const having = mayBeShim ? recentReleasesWith(owner, name, catalogs) : undefined;
  if (having) {
    const message = `Only SGLang ${having} has ${name}, so this may be how several releases are supported. If you need just one, pin it and read the field directly.`;
    return { message, severity: "info" };
  }
  if (hasOwnFields && owner === "trainer") return { message: general };
  const found = fields.get(name);
  const known = found && lookup.isNamespace ? fields.get(found.dest) : found;
  const isPlausible = lookup.assigned || isFieldOfSomeRelease(owner, name, catalogs);
  const field = known ?? (isPlausible ? undefined : nearMiss(name, fields));
  if (!field) return { message: general };
  const fixes = lookup.rewritable ? fixesFor(lookup, field) : [];
  const access = quoted(`${lookup.object.text}.${field.name}`);
  if (field.name !== name) {
    const relation = found?.name === name ? "is stored by argparse as" : "is an old name of";
    const cause = known ? `${relation} ${field.name}` : `looks like a misspelling of ${field.name}`;
    const effect =
      builtin === "hasattr" ? "the test never holds" : isPlainRead(lookup) ? "it raises" : "the fallback always wins";
    return { message: `${quoted(name)} ${cause}, so ${effect}. Use ${access}.`, fixes };
  }
  const exists = `${name} always exists in SGLang ${release.version}`;
  if (!testsForNone(lookup, field)) {
    const effect =
      builtin === "hasattr"
        ? "the test always holds"
        : `${subject.replace(/^./, (first) => first.toLowerCase())} can only hide a rename`;
    return { message: `${exists}, so ${effect}. Read ${access} directly.`, fixes };
  }
  const effect = fallback
    ? `the fallback ${quoted(fallback.text)} never applies and None reaches the caller`
    : "the test holds even when it is unset";
  return { message: `${exists} and defaults to None, so ${effect}. Check ${access} for None.`, fixes };
}

/** `getattr` with two arguments, which raises as direct access does. */
function isPlainRead({ form, fallback }: FieldLookup): boolean {
  return form === "getattr" && !fallback;
}

/** A trainer's prefix is left out, as it would make any two short names look alike. */
function nearMiss(name: string, fields: ReadonlyMap<string, Field>): Field | undefined {
  const prefix = /^(?:sglang|router)_/.exec(name)?.[0] ?? "";
  const others = [...fields.keys()].filter((other) => other.startsWith(prefix));
  const meant = nearest(
    name.slice(prefix.length),
    others.map((other) => other.slice(prefix.length)),
  );
  // Fields differ by whole short words (`_url`, `_port`) more often than a typo takes three slips.
  return meant === undefined || editDistance(name.toLowerCase(), prefix + meant) > 2
    ? undefined
    : fields.get(prefix + meant);
}

const falseLiteral = /^(?:False|0|0\.0|""|''|\[\]|\{\}|\(\))$/;

function testsForNone({ builtin, fallback, isTested }: FieldLookup, { defaultsToNone }: Field): boolean {
  const isLikeNone = !fallback || fallback.text === "None" || (isTested && falseLiteral.test(fallback.text));
  return defaultsToNone && (builtin === "hasattr" || !isLikeNone);
}

function edit(at: Origin, text: string): Intent {
  return { kind: "edit", at, text };
}

function fixesFor(lookup: FieldLookup, field: Field): Fix[] {
  if (lookup.builtin === "hasattr") return fixesForTest(lookup, field);
  const { call, object, fallback, room, around: [before, after] = ["", ""] } = lookup;
  const rewrite = (text: string): Intent[] => [edit(call, before + text + after)];
  const access = `${object.text}.${field.name}`;
  const fixes: Fix[] = [];
  // Whether an unset field should pass the test is for its author to say.
  if (lookup.isTested && testsForNone(lookup, field)) return [];
  // The check names the object twice.
  if (testsForNone(lookup, field) && object.pure) {
    const check = `${access} if ${access} is not None else ${fallback?.text}`;
    const intents = rewrite(room === "any" ? check : `(${check})`);
    fixes.push({ title: `Check ${field.name} for None`, safe: false, intents });
  }
  const isSame = field.name === lookup.field;
  const title = isSame ? `Read ${field.name} directly` : `Read ${field.name} instead`;
  // A fallback is evaluated even when it is not needed, so one that does something cannot just go.
  if (!fallback || fallback.pure) fixes.push({ title, safe: isSame && isPlainRead(lookup), intents: rewrite(access) });
  return fixes;
}

function fixesForTest({ call, object, guard, room, reads, field: written }: FieldLookup, field: Field): Fix[] {
  const fix = (title: string, at: Origin, text: string): Fix => {
    const misspelt = written === field.name ? [] : reads.filter(({ start, end }) => end <= at.start || start >= at.end);
    return { title, safe: false, intents: [edit(at, text), ...misspelt.map((read) => edit(read, field.name))] };
  };
  const check = `${object.text}.${field.name} is not None`;
  const fixes = field.defaultsToNone
    ? [fix(`Check ${field.name} for None`, call, room === "atom" ? `(${check})` : check)]
    : [];
  if (!object.pure) return fixes;
  if (guard) return [...fixes, fix(`Read ${field.name} directly`, guard, "")];
  return [...fixes, fix(`Take ${field.name} as always there`, call, "True")];
}
