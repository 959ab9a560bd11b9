html_document:
  theme: null
  highlight: pygments
  css: style.css
  mathjax: null
  math_method: null
  fig_retina: null
  fig_width: 7.4
  fig_height: 3.4
