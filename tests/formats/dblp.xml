<dblp>
<article key="journals/corr/Test21" mdate="2022-01-01" publtype="informal withdrawn">
<author orcid="0000-0002-1825-0097">Ann Test 0001</author><title>Counting &Ouml;l.</title><year>2021</year>
<journal>CoRR</journal><volume>abs/2101.00001</volume><stream>streams/journals/tests</stream>
</article>
</dblp>
