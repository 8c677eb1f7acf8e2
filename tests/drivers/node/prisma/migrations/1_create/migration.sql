CREATE SCHEMA IF NOT EXISTS "public";

CREATE TYPE "binding" AS ENUM ('paper', 'cloth', 'vellum');

CREATE TABLE "authors" (
    "id" UUID NOT NULL DEFAULT gen_random_uuid(),
    "name" VARCHAR(100) NOT NULL,
    CONSTRAINT "authors_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "books" (
    "id" SERIAL NOT NULL,
    "author_id" UUID,
    "title" TEXT NOT NULL,
    "price" DECIMAL(6,2) NOT NULL,
    "binding" "binding" NOT NULL DEFAULT 'paper',
    "tags" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "details" JSONB,
    CONSTRAINT "books_pkey" PRIMARY KEY ("id")
);

CREATE UNIQUE INDEX "authors_name_key" ON "authors"("name");
CREATE INDEX "books_details_idx" ON "books" USING GIN ("details" jsonb_path_ops);
CREATE INDEX "books_price_idx" ON "books"("price" DESC);

ALTER TABLE "books" ADD CONSTRAINT "books_author_id_fkey" FOREIGN KEY ("author_id") REFERENCES "authors"("id")
    ON DELETE CASCADE ON UPDATE CASCADE;
