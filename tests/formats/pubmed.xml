<?xml version="1.0"?>
<PubmedArticleSet>
<PubmedArticle>
 <MedlineCitation>
  <PMID Version="1">15</PMID>
  <Article>
   <Journal><ISSN IssnType="Print">1234-5679</ISSN>
    <JournalIssue><Volume>4</Volume><PubDate><MedlineDate>2022 Jan-Feb</MedlineDate></PubDate></JournalIssue>
    <Title>Journal of tests</Title></Journal>
   <ArticleTitle>Retraction: counting <i>decay</i> &amp; more.</ArticleTitle>
   <Abstract><AbstractText Label="AIM">To count.</AbstractText><AbstractText Label="RESULT">None.</AbstractText></Abstract>
   <AuthorList CompleteYN="N"><Author><LastName>Sample</LastName><ForeName>Bo</ForeName>
    <AffiliationInfo><Affiliation>Sample Lab</Affiliation></AffiliationInfo></Author></AuthorList>
   <GrantList><Grant><GrantID>T-1</GrantID><Agency>Test Trust</Agency></Grant></GrantList>
   <PublicationTypeList><PublicationType>Journal Article</PublicationType></PublicationTypeList>
  </Article>
  <CommentsCorrectionsList><CommentsCorrections RefType="RetractionOf"><RefSource>J Tests</RefSource><PMID>12</PMID></CommentsCorrections></CommentsCorrectionsList>
  <MeshHeadingList><MeshHeading><DescriptorName>Humans</DescriptorName></MeshHeading></MeshHeadingList>
 </MedlineCitation>
 <PubmedData>
  <ReferenceList><Reference><Citation>Example C. A paper.</Citation>
   <ArticleIdList><ArticleId IdType="doi">10.5555/cited</ArticleId></ArticleIdList></Reference></ReferenceList>
 </PubmedData>
</PubmedArticle>
</PubmedArticleSet>
