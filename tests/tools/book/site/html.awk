# Text, made safe to stand in HTML.
function html(text) {
    gsub(/&/, "\\&amp;", text)
    gsub(/</, "\\&lt;", text)
    gsub(/>/, "\\&gt;", text)
    gsub(/"/, "\\&quot;", text)
    return text
}

# The page that shows a file. mdBook takes any .md in a name for the end of it.
function source_page(path) {
    gsub(/\./, "_", path)
    return "source/" path
}

# A heading's anchor, as mdBook and a forge make it.
function slug(text) {
    text = tolower(text)
    gsub(/\]\([^)]*\)|[^a-z0-9 _-]/, "", text)
    gsub(/ /, "-", text)
    return text
}
