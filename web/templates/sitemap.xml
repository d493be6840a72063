<?xml version="1.0" encoding="UTF-8"?>
{%- set things = query("site-pages", list="part", rows=5000) %}
{%- if things.error or things.page > [things.pages, 1]|max %}{{ status(404) }}{% endif %}
{%- if things.pages > 1 and not args.part %}
<sitemapindex xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
{%- for part in range(1, things.pages + 1) %}
<sitemap><loc>{{ request.public_root }}sitemap.xml?part={{ part }}</loc></sitemap>
{%- endfor %}
</sitemapindex>
{%- else %}
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
{%- if things.page == 1 %}
<url><loc>{{ request.public_root }}</loc></url>
{%- endif %}
{%- for row in things.rows %}
<url><loc>{{ row.thing|href(request.public_root) }}</loc></url>
{%- endfor %}
</urlset>
{%- endif %}
