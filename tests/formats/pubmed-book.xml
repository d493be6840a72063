<PubmedArticleSet><PubmedBookArticle><BookDocument><PMID>16</PMID>
<Book><BookTitle>A Book of Tests</BookTitle><PubDate><Year>1993</Year></PubDate>
 <AuthorList Type="editors" CompleteYN="N"><Author><CollectiveName>The Test Group</CollectiveName></Author></AuthorList></Book>
<ArticleTitle>[Not Available].</ArticleTitle><VernacularTitle>Compter.</VernacularTitle>
<AuthorList Type="authors"><Author><LastName>Test</LastName><ForeName>Ann</ForeName></Author></AuthorList>
<ContributionDate><Year>2001</Year><Month>4</Month><Day>18</Day></ContributionDate>
</BookDocument></PubmedBookArticle></PubmedArticleSet>
