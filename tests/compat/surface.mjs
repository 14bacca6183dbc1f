// Prints the API of each entry of the built package: see surfaces.py.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import ts from 'typescript';
// So that `mempin/langchain` finds LangChain.
import '../../bindings/node/tests/support/frameworks.mjs';

const { exports } = JSON.parse(readFileSync('package.json', 'utf8'));
const entries = Object.entries(exports)
  .filter(([, conditions]) => conditions.default)
  .map(([path, conditions]) => ({
    name: `mempin${path.slice(1)}`,
    conditions: Object.keys(conditions),
    types: resolve(conditions.default.replace(/\.js$/, '.d.ts')),
  }));
const program = ts.createProgram(
  entries.map((entry) => entry.types),
  { strict: true, module: ts.ModuleKind.NodeNext, target: ts.ScriptTarget.ESNext, types: [] },
);
const checker = program.getTypeChecker();

const isOurs = (symbol) =>
  symbol.declarations?.some((node) => node.getSourceFile().fileName.includes('node/dist/'));
const isPrivate = (symbol) =>
  symbol.name.startsWith('#') ||
  symbol.declarations.some((node) => ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Private);

/** `named` has the exported types, each of which is described once, under its own name. */
function describe(name, type, named, within = []) {
  if (within.includes(type) || (within.length && named.has(type))) return;
  const inner = (path, part) =>
    describe(path, checker.getNonNullableType(part), named, [...within, type]);
  if (type.isUnion()) {
    for (const part of type.types) {
      if (part.isStringLiteral()) console.log(`${name} = '${part.value}'`);
      else inner(name, part);
    }
    return;
  }
  if (checker.isArrayType(type)) inner(`${name}[]`, checker.getTypeArguments(type)[0]);
  for (const signature of [...type.getCallSignatures(), ...type.getConstructSignatures()]) {
    signature.parameters.forEach((parameter, place) => {
      const isOptional = checker.isOptionalParameter(parameter.valueDeclaration);
      console.log(`${name}(${place}${isOptional ? '?' : ''})`);
      inner(`${name}(${place})`, checker.getTypeOfSymbol(parameter));
    });
    inner(`${name}()`, checker.getAwaitedType(signature.getReturnType()));
  }
  for (const member of type.getProperties().filter((each) => isOurs(each) && !isPrivate(each))) {
    const path = `${name}.${checker.symbolToString(member)}`;
    console.log(`${path}${member.flags & ts.SymbolFlags.Optional ? '?' : ''}`);
    inner(path, checker.getTypeOfSymbol(member));
  }
}

// The main entry describes it, and the adapters that take one do not again.
let memory;
for (const { name, conditions, types } of entries) {
  for (const condition of conditions) console.log(`${name} condition ${condition}`);
  for (const value of Object.keys(await import(name))) console.log(`${name} value ${value}`);

  const module = checker.getSymbolAtLocation(program.getSourceFile(types));
  const exported = checker.getExportsOfModule(module).flatMap((alias) => {
    const symbol = alias.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(alias) : alias;
    return [
      symbol.flags & ts.SymbolFlags.Type && checker.getDeclaredTypeOfSymbol(symbol),
      symbol.flags & ts.SymbolFlags.Value && checker.getTypeOfSymbol(symbol),
    ].flatMap((type) => (type ? [[`${name} ${alias.name}`, type]] : []));
  });
  memory ??= exported.find(([path]) => path === 'mempin Memory')[1];
  const named = new Set([memory, ...exported.map(([, type]) => type)]);
  for (const [path, type] of exported) {
    console.log(path);
    describe(path, type, named);
  }
}
