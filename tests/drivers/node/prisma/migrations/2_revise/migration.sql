-- This is how Prisma removes a value from an enum.
BEGIN;
CREATE TYPE "binding_new" AS ENUM ('paper', 'cloth');
ALTER TABLE "books" ALTER COLUMN "binding" DROP DEFAULT;
ALTER TABLE "books" ALTER COLUMN "binding" TYPE "binding_new" USING ("binding"::text::"binding_new");
ALTER TYPE "binding" RENAME TO "binding_old";
ALTER TYPE "binding_new" RENAME TO "binding";
DROP TYPE "binding_old";
ALTER TABLE "books" ALTER COLUMN "binding" SET DEFAULT 'paper';
COMMIT;

ALTER TABLE "books" ADD COLUMN "added" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    ALTER COLUMN "price" SET DATA TYPE DECIMAL(8,2);
