// Rewrites the schemas that derive from the catalog, the descriptions and launchlint.schema.json: npm run schemas
import { shipped } from "../../server/src/catalog/catalog";
import { writeDerivedSchemas } from "./derived-schemas";

writeDerivedSchemas(shipped.server);
