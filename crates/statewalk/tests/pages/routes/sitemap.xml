<urlset><url><loc>https://www.example.com/listed.html</loc></url></urlset>
